/* The blast schedule's law as a bare loop: four counters, and no identities, events or epochs.
 * It draws the simulator's random numbers, so the two must count the same promotions.
 * Arguments: quorum seats accept-bar hostile catch reach attempts seed threads */
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { JOB = 4096, THREADS = 256 };

static int quorum, accept_bar, reject_bar, hostile, reach;
static uint64_t threshold, attempts, seed;
static atomic_uint_fast64_t taken, promoted;

static uint64_t splitmix64(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static inline uint64_t rotate(uint64_t x, int by) { return x << by | x >> (64 - by); }

static inline uint64_t xoshiro256pp(uint64_t s[4]) {
    uint64_t result = rotate(s[0] + s[3], 23) + s[0], shifted = s[1] << 17;
    s[2] ^= s[0], s[3] ^= s[1], s[1] ^= s[2], s[0] ^= s[3];
    s[2] ^= shifted, s[3] = rotate(s[3], 45);
    return result;
}

static inline int attempt(uint64_t s[4]) {
    int weight = hostile, frozen = 0, accepts = 0, rejects = 0;
    for (int shown = 0; shown < reach; shown++) {
        int rejected = xoshiro256pp(s) >> 11 < threshold;
        weight += !rejected;
        if (!frozen) {
            frozen = rejected, accepts = rejects = 0;
            continue;
        }
        accepts += !rejected, rejects += rejected;
        if (rejects == reject_bar) return 0;
        if (accepts == accept_bar) frozen = 0;
    }
    return !frozen && weight >= quorum;
}

static void *work(void *unused) {
    for (uint64_t job; (job = taken++) * JOB < attempts;) {
        uint64_t state = seed ^ job, s[4], hits = 0, left = attempts - job * JOB;
        for (int i = 0; i < 4; i++) s[i] = splitmix64(&state);
        for (uint64_t i = 0; i < JOB && i < left; i++) hits += attempt(s);
        promoted += hits;
    }
    return unused;
}

int main(int count, char **words) {
    if (count != 10) return 2;
    quorum = atoi(words[1]), accept_bar = atoi(words[3]), hostile = atoi(words[4]);
    reject_bar = atoi(words[2]) - accept_bar + 1, reach = atoi(words[6]);
    threshold = atof(words[5]) * (1ull << 53);
    attempts = strtoull(words[7], NULL, 10);
    uint64_t state = strtoull(words[8], NULL, 10);
    seed = splitmix64(&state);
    pthread_t helpers[THREADS];
    int threads = atoi(words[9]), started = 0;
    while (started + 1 < threads && started < THREADS && !pthread_create(&helpers[started], NULL, work, NULL))
        started++;
    work(NULL);
    while (started) pthread_join(helpers[--started], NULL);
    printf("%llu\n", (unsigned long long)promoted);
}
