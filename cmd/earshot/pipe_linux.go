package main

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// checkPipe returns EPIPE for a pipe whose reader has gone, so that "| head" need not wait for one more record.
func checkPipe(w io.Writer) error {
	if file, ok := w.(*os.File); ok {
		polled := []unix.PollFd{{Fd: int32(file.Fd())}}
		if _, err := unix.Poll(polled, 0); err == nil && polled[0].Revents&unix.POLLERR != 0 {
			return unix.EPIPE
		}
	}
	return nil
}
