package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// program is the command for each side.
type program struct{ server, client []string }

// build prepares Earshot or a peer in a folder outside the repository.
func build(ctx context.Context, name, folder, node string) (program, error) {
	in := func(dir string, command ...string) error {
		cmd := exec.CommandContext(ctx, command[0], command[1:]...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = dir, os.Stderr, os.Stderr
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("build %s (run this from the repository's root): %v: %w", name, command, err)
		}
		return nil
	}
	target := filepath.Join(folder, name)
	switch name {
	case earshot:
		return program{[]string{target}, []string{target}}, in(".", "go", "build", "-o", target, "./bench/load")
	case grpc:
		return program{[]string{target}, []string{target}}, in("bench/peers/grpc", "go", "build", "-o", target, ".")
	}
	if in(".", node, "-e", "process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)") != nil {
		return program{}, fmt.Errorf("%s is not Node.js 22 or later, which Colyseus needs: pass one with -node", node)
	}
	if err := os.CopyFS(target, os.DirFS("bench/peers/colyseus")); err != nil {
		return program{}, err
	}
	p := program{[]string{node, filepath.Join(target, "server.js")}, []string{node, filepath.Join(target, "client.js")}}
	return p, in(target, "npm", "install", "--silent", "--no-audit", "--no-fund", "--legacy-peer-deps")
}
