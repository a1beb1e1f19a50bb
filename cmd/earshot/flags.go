package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
)

func newFlags(name, usage string, stderr io.Writer) *flag.FlagSet {
	flags := flag.NewFlagSet("earshot "+name, flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		fmt.Fprint(stderr, usage)
		flags.PrintDefaults()
	}
	return flags
}

// parse reports whether the command should go on, and if not, its exit status. The fix is for a flag that comes late.
func parse(flags *flag.FlagSet, args []string, fix string) (status int, ok bool) {
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return exitOK, false
	} else if err != nil {
		return exitUsage, false
	}
	if i := slices.IndexFunc(flags.Args(), func(arg string) bool { return strings.HasPrefix(arg, "-") }); i > 0 {
		return misused(flags, fmt.Sprintf("%s comes after %s: %s", flags.Arg(i), flags.Arg(i-1), fix)), false
	} else if i == 0 {
		return misused(flags, fmt.Sprintf("%s looks like a flag: write ./%[1]s", flags.Arg(0))), false
	}
	return exitOK, true
}

// parseAnywhere is parse for a command whose flags may also follow its operands. After -- all is an operand.
func parseAnywhere(flags *flag.FlagSet, args []string) (operands []string, status int, ok bool) {
	for {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return nil, exitOK, false
		} else if err != nil {
			return nil, exitUsage, false
		}
		rest := flags.Args()
		if used := len(args) - len(rest); len(rest) == 0 || used > 0 && args[used-1] == "--" {
			return append(operands, rest...), exitOK, true
		}
		operands, args = append(operands, rest[0]), rest[1:]
	}
}

func misused(flags *flag.FlagSet, problem string) (status int) {
	fmt.Fprintf(flags.Output(), "%s: %s\n", flags.Name(), problem)
	return exitUsage
}
