// Compare measures Earshot beside the fastest peer of each workload, in alternating runs, and prints medians and ratios.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	earshot  = "Earshot"
	colyseus = "Colyseus"
	grpc     = "grpc-go"
)

type workload struct {
	name, kind, peer          string
	clients, npcs, multicasts int
}

var workloads = []workload{
	{"arena-50000", "arena", colyseus, 100, 50_000, 0},
	{"arena-20000", "arena", colyseus, 200, 20_000, 0},
	{"arena-5000", "arena", colyseus, 200, 5000, 0},
	{"crowd", "crowd", colyseus, 100, 0, 0},
	{"rpc", "rpc", grpc, 64, 0, 0},
	{"fanout-200", "fanout", grpc, 200, 0, 200},
	{"fanout-20", "fanout", grpc, 200, 0, 20},
}

type options struct {
	runs   int
	window time.Duration
	only   *regexp.Regexp
	alone  bool
	node   string
}

func main() {
	o := options{only: regexp.MustCompile("")}
	flag.IntVar(&o.runs, "runs", 3, "runs of each program on each workload")
	flag.DurationVar(&o.window, "window", 8*time.Second, "how long each run is measured, up to 40s")
	flag.TextVar(o.only, "only", o.only, "a `regexp` of the workloads to run")
	flag.BoolVar(&o.alone, "alone", false, "leave out the peers")
	flag.StringVar(&o.node, "node", "node", "the Node.js `program`, version 22 or later")
	if flag.Parse(); o.runs < 1 || o.window < time.Second || o.window > 40*time.Second {
		log.Fatal("-runs must be at least 1, and -window from 1s to 40s")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, o options) (err error) {
	folder, err := os.MkdirTemp("", "earshot-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()

	fmt.Printf("| workload | program | %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", 2+len(columns)))
	programs := map[string]program{}
	for _, w := range workloads {
		if !o.only.MatchString(w.name) {
			continue
		}
		names, runs := []string{earshot, w.peer}, map[string][]figures{}
		if o.alone {
			names = names[:1]
		}
		for _, name := range slices.Repeat(names, o.runs) {
			if _, built := programs[name]; !built {
				if programs[name], err = build(ctx, name, folder, o.node); err != nil {
					return err
				}
			}
			f, err := measure(ctx, programs[name], w, o.window, folder)
			if err != nil {
				return fmt.Errorf("%s on %s: %w", name, w.name, err)
			}
			runs[name] = append(runs[name], f)
		}
		for _, name := range names {
			printRow(w.name, name, medians(runs[name]))
		}
		if !o.alone {
			printRow(w.name, "Earshot's advantage", advantage(medians(runs[earshot]), medians(runs[w.peer])))
		}
	}
	return nil
}

func medians(runs []figures) figures {
	middle := figures{}
	for name := range runs[0] {
		var values []float64
		for _, f := range runs {
			values = append(values, f[name])
		}
		slices.Sort(values)
		middle[name] = (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	}
	return middle
}

// advantage returns ratios that are over 1 where Earshot is better.
func advantage(ours, theirs figures) figures {
	ratios := figures{}
	for _, name := range []string{cpuPerTick, callsPerCPU, payload, memory} {
		if _, measured := ours[name]; measured && name == callsPerCPU {
			ratios[name] = ours[name] / theirs[name]
		} else if measured {
			ratios[name] = theirs[name] / ours[name]
		}
	}
	return ratios
}

func printRow(workload, program string, f figures) {
	fmt.Printf("| %s | %s |", workload, program)
	for _, name := range columns {
		switch value, measured := f[name]; {
		case !measured:
			fmt.Print(" |")
		case value >= 100:
			fmt.Printf(" %.0f |", value)
		default:
			fmt.Printf(" %.3g |", value)
		}
	}
	fmt.Println()
}
