// This program is the game's server, or with -join one of its players.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
)

func main() {
	listen := flag.String("listen", "localhost:0", "the `host:port` to serve on")
	join := flag.String("join", "", "play on the server at this `URL` instead of serving")
	page := flag.String("web", "", "also serve the game to browsers on this `host:port`, such as localhost:8080")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	if *join == "" {
		err = serve(ctx, *listen, *page)
	} else {
		err = play(ctx, *join)
	}
	interrupted := ctx.Err() != nil
	stop()
	if err != nil && !interrupted {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
