// Package launch is what the example games share: their flags, serving or joining, bots' connections and the frame loop.
package launch

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// Options are an example's flags.
type Options struct {
	Listen, Join string
	Inspect, Web string // empty for no inspector, and no page
	Bots         uint
	Duration     time.Duration // 0 for no end
}

// RunFunc is an example's whole life. It prints to out, and ends when ctx does.
type RunFunc func(ctx context.Context, o Options, out io.Writer) error

// Main parses the flags and calls run, with a context that Ctrl-C ends. The defaults give a host's Inspect and Web, and
// only a game that has the latter gets its flag.
func Main(run RunFunc, defaults Options) {
	o := parseFlags(defaults)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func parseFlags(defaults Options) (o Options) {
	flag.StringVar(&o.Listen, "listen", "localhost:0", "the `host:port` to serve on")
	flag.StringVar(&o.Join, "join", "", "join the server at this `URL` instead of hosting")
	flag.StringVar(&o.Inspect, "inspect", defaults.Inspect, "serve the inspector on this `host:port`, such as localhost:7070")
	if defaults.Web != "" {
		flag.StringVar(&o.Web, "web", defaults.Web, "serve the game's page on this `host:port`, or on none for \"\"")
	}
	flag.UintVar(&o.Bots, "bots", 0, "how many bots to add (default 4, or none with -join)")
	flag.DurationVar(&o.Duration, "for", 0, "how long to play (default: until Ctrl-C)")
	flag.Parse()

	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	if !given["bots"] && o.Join == "" {
		o.Bots = 4
	}
	if !given["inspect"] && o.Join != "" {
		o.Inspect = ""
	}
	if !given["web"] && o.Join != "" {
		o.Web = ""
	}
	return o
}
