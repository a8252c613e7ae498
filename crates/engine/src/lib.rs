//! Performs the kernel's effects for every surface.
