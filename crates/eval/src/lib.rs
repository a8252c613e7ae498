//! Evaluations, which drive the real engine in throwaway homes.
