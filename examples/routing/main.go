// Routing makes every call of the routing table over real QUIC and prints where each was observed to run.
// It then plays two cases that surprise most newcomers.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer) (err error) {
	s, err := newStage(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	for _, show := range []func(*stage, io.Writer) error{showTable, showCollision, showAnnouncements} {
		if err := show(s, out); err != nil {
			return err
		}
	}
	return nil
}
