package main

import (
	"bufio"
	"context"
	"fmt"
	"io"

	"github.com/earshot-net/earshot/internal/inspectapi"
	"github.com/earshot-net/earshot/internal/inspectclient"
	"github.com/earshot-net/earshot/internal/inspecttext"
)

const dropsUsage = `Usage: earshot drops ADDR [-follow] [-json] [-room name] [-conn number] [-type name] [-method name] [-reason name]

Shows the calls that a running server has dropped, by cause: how many, whose, and the latest in full.
With -follow or -json it shows single records, oldest first.

` + addressUsage

func runDrops(ctx context.Context, args []string, stdout, stderr io.Writer) (status int) {
	flags := newFlags("drops", dropsUsage, stderr)
	d := dropsCommand{stdout: stdout, note: func(message string) { tell(flags, message) }}
	follow := flags.Bool("follow", false, "go on showing new records, until Ctrl-C")
	flags.BoolVar(&d.json, "json", false, "print each record as a line of JSON")
	flags.StringVar(&d.filter.Room, "room", "", "only those in the room of this `name`")
	flags.StringVar(&d.filter.Type, "type", "", "only those on actors whose type has this `name`")
	flags.StringVar(&d.filter.Method, "method", "", "only those of the method of this `name`")
	flags.StringVar(&d.filter.Reason, "reason", "", "only those for the reason of this `name`, such as not-owner")
	flags.Func("conn", "only those of the connection with this `number`", func(text string) (err error) {
		d.filter.Conn, err = parseConn(text)
		return err
	})
	operands, status, ok := parseAnywhere(flags, args)
	if !ok {
		return status
	} else if len(operands) != 1 {
		return misused(flags, "give one address, as in earshot drops localhost:7070, and quote a name that has spaces")
	}
	return askInspector(ctx, flags, operands[0], *follow, func(client *inspectclient.Client) error {
		switch {
		case *follow:
			return d.follow(ctx, client)
		case d.json:
			return d.list(ctx, client)
		default:
			return d.summarize(ctx, client)
		}
	})
}

type dropsCommand struct {
	filter inspectclient.Filter
	json   bool
	stdout io.Writer
	note   func(message string)
}

func (d dropsCommand) filtered() bool { return d.filter != inspectclient.Filter{} }

func (d dropsCommand) summarize(ctx context.Context, client *inspectclient.Client) error {
	answer, err := client.Groups(ctx, d.filter)
	if err != nil {
		return err
	}
	if answer.Forgotten > 0 && (d.filter.Room != "" || d.filter.Conn != 0) {
		d.note(fmt.Sprintf("the inspector has forgotten the room and connection of %d calls: leave out -room and -conn to count them", answer.Forgotten))
	}
	out := bufio.NewWriter(d.stdout)
	if len(answer.Groups) == 0 && d.filtered() {
		fmt.Fprintln(out, "No drop matches the filters.")
	} else if len(answer.Groups) == 0 {
		fmt.Fprintln(out, "No drops.")
	}
	for i, g := range answer.Groups {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprint(out, inspecttext.Group(g))
	}
	return out.Flush()
}

func (d dropsCommand) list(ctx context.Context, client *inspectclient.Client) error {
	answer, err := client.Records(ctx, d.filter, 0)
	if err != nil {
		return err
	}
	return d.show(answer)
}

func (d dropsCommand) follow(ctx context.Context, client *inspectclient.Client) error {
	return client.Follow(ctx, d.filter, func(answer inspectapi.Records) error {
		if err := checkPipe(d.stdout); err != nil {
			return err
		}
		return d.show(answer)
	}, d.note)
}

func (d dropsCommand) show(answer inspectapi.Records) error {
	if answer.Missed > 0 && d.filtered() {
		d.note(fmt.Sprintf("missed %d records that the inspector no longer keeps, and which may not have matched: without -follow and -json, it counts them all", answer.Missed))
	} else if answer.Missed > 0 {
		d.note(fmt.Sprintf("missed %d records that the inspector no longer keeps: without -follow and -json, it counts them all", answer.Missed))
	}
	out := bufio.NewWriterSize(d.stdout, 64<<10)
	for _, r := range answer.Records {
		text, err := d.format(r)
		if err != nil {
			return err
		}
		fmt.Fprint(out, text)
	}
	return out.Flush()
}

func (d dropsCommand) format(r *inspectapi.Record) (string, error) {
	if d.json {
		return inspecttext.JSON(r)
	}
	return inspecttext.Record(r), nil
}
