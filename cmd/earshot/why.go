package main

import (
	"context"
	"fmt"
	"io"

	"github.com/earshot-net/earshot/internal/inspectclient"
	"github.com/earshot-net/earshot/internal/inspecttext"
)

const whyUsage = `Usage: earshot why ADDR CONN ACTOR [-json]

Says whether a connection holds an actor, which rule decided that, and how to change it.
CONN is the connection's number. ACTOR is an id, a label such as Player#7, or a key.

` + addressUsage

func runWhy(ctx context.Context, args []string, stdout, stderr io.Writer) (status int) {
	flags := newFlags("why", whyUsage, stderr)
	asJSON := flags.Bool("json", false, "print the answer as a line of JSON")
	operands, status, ok := parseAnywhere(flags, args)
	if !ok {
		return status
	} else if len(operands) != 3 || operands[2] == "" {
		return misused(flags, "give an address, a connection and an actor, as in earshot why localhost:7070 3 Player#7")
	}
	conn, err := parseConn(operands[1])
	if err != nil {
		return misused(flags, fmt.Sprintf("CONN is %q: %v", operands[1], err))
	}
	const endless = false
	return askInspector(ctx, flags, operands[0], endless, func(client *inspectclient.Client) error {
		why, err := client.Why(ctx, conn, operands[2])
		if err != nil {
			return err
		}
		text := inspecttext.Why(why)
		if *asJSON {
			if text, err = inspecttext.JSON(why); err != nil {
				return err
			}
		}
		_, err = io.WriteString(stdout, text)
		return err
	})
}
