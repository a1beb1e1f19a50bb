//go:build !linux

package main

import "io"

// checkPipe leaves a closed pipe for the next write to find.
func checkPipe(io.Writer) error { return nil }
