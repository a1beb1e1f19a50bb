// Load is one side of one workload of the comparison. bench/README.md gives its environment and its output.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime/pprof"
	"strconv"
	"time"
)

const (
	reportInterval = 500 * time.Millisecond
	lifetime       = time.Minute // so that it never outlives a harness that has died
)

type settings struct {
	workload                  string
	clients, npcs, multicasts int
	port, urlFile             string
}

func main() {
	number := func(name string) int {
		n, err := strconv.Atoi(os.Getenv(name))
		if err != nil {
			log.Fatalf("%s must be a number: run this through ./bench/compare", name)
		}
		return n
	}
	s := settings{
		workload: os.Getenv("WORKLOAD"), clients: number("CLIENTS"), npcs: number("NPCS"), multicasts: number("MULTICASTS"),
		port: os.Getenv("PORT"), urlFile: filepath.Join(os.Getenv("SCRATCH"), "url"),
	}
	role, run := os.Getenv("ROLE"), runClients
	if role == "server" {
		run = runServer
	}
	if prefix := os.Getenv("PROFILE"); prefix != "" {
		time.AfterFunc(5*time.Second, func() {
			if err := profile(prefix+role, 6*time.Second); err != nil {
				log.Print(err)
			}
		})
	}
	ctx, cancel := context.WithTimeout(context.Background(), lifetime)
	err := run(ctx, s)
	if cancel(); err != nil {
		log.Fatal(err)
	}
}

func profile(path string, d time.Duration) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	err = pprof.StartCPUProfile(f)
	time.Sleep(d)
	pprof.StopCPUProfile()
	return errors.Join(err, f.Close())
}

func report(totals map[string]float64) {
	line, err := json.Marshal(totals)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("@%s\n", line)
}
