//! Draws panes, previews and notices so that untrusted text stays inert.
