// Puppet is a game that keeps or breaks the convention of earshot run, as its flags say. It opens no socket.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/signal"
	"time"
)

func main() {
	join, server, client := flag.String("join", "", ""), flag.String("server", "", ""), flag.String("client", "", "")
	flag.Parse()
	interrupt := make(chan os.Signal, 1)
	signal.Notify(interrupt, os.Interrupt)

	behaviour := *client
	if *join == "" {
		behaviour = *server
	}
	switch {
	case behaviour == "crash":
		fmt.Fprint(os.Stderr, "last words")
		os.Exit(3)
	case behaviour == "quit":
		return
	case behaviour == "silent":
	case *join == "":
		fmt.Println("at earshot://key@127.0.0.1:9/room.")
	default:
		fmt.Printf("joined %s with %q\n", *join, flag.Args())
	}
	if behaviour == "late-crash" {
		os.Exit(4)
	} else if behaviour == "deaf" {
		interrupt = nil
	}
	select {
	case <-interrupt:
		fmt.Println("bye")
	case <-time.After(2 * time.Minute):
	}
}
