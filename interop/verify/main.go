// Verify checks the output of `permit audit proof --json`, on standard input, with the code that
// guards Go's checksum database. It prints one line for each thing that it verified.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

type evidence struct {
	VerifierKey string `json:"verifier_key"`
	Checkpoint  string
	Size        int64
	Inclusion   *struct {
		Index int64
		Leaf  []byte
		Proof tlog.RecordProof
	}
	Consistency *struct {
		Size  int64
		Root  tlog.Hash
		Proof tlog.TreeProof
	}
}

func main() {
	if err := verify(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func verify() error {
	var given evidence
	if err := json.NewDecoder(os.Stdin).Decode(&given); err != nil {
		return fmt.Errorf("input: %w", err)
	}
	tree, err := open(given)
	if err != nil {
		return fmt.Errorf("checkpoint: %w", err)
	}
	fmt.Println("checkpoint", tree.N)
	if record := given.Inclusion; record != nil {
		hash := tlog.RecordHash(record.Leaf)
		if err := tlog.CheckRecord(record.Proof, tree.N, tree.Hash, record.Index, hash); err != nil {
			return fmt.Errorf("inclusion: %w", err)
		}
		fmt.Println("inclusion", record.Index)
	}
	if old := given.Consistency; old != nil {
		if err := tlog.CheckTree(old.Proof, tree.N, tree.Hash, old.Size, old.Root); err != nil {
			return fmt.Errorf("consistency: %w", err)
		}
		fmt.Println("consistency", old.Size)
	}
	return nil
}

// open checks the signature, and reads the checkpoint's first lines: origin, size and root.
func open(given evidence) (tree tlog.Tree, err error) {
	verifier, err := note.NewVerifier(given.VerifierKey)
	if err != nil {
		return tree, err
	}
	signed, err := note.Open([]byte(given.Checkpoint), note.VerifierList(verifier))
	if err != nil {
		return tree, err
	}
	lines := strings.Split(signed.Text, "\n")
	if len(lines) < 4 || lines[1] != strconv.FormatInt(given.Size, 10) {
		return tree, errors.New("it is not a checkpoint of the stated size")
	}
	tree.N = given.Size
	tree.Hash, err = tlog.ParseHash(lines[2])
	return tree, err
}
