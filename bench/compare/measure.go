package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"
)

const warmUp = 4 * time.Second

// figures are the results of one run, by the names in the table's heading.
type figures map[string]float64

const (
	cpuPerTick  = "CPU ms a tick"
	callsPerCPU = "M calls a CPU-second"
	payload     = "payload B"
	memory      = "MiB"
	tickRate    = "Hz"
	inView      = "in view"
	deliveries  = "calls a client a tick"
	packetsDown = "packets down"
	packetsUp   = "packets up"
	tripMedian  = "round trip p50 ms"
	tripTail    = "p99 ms"
)

var columns = []string{cpuPerTick, callsPerCPU, payload, memory, tickRate, inView, deliveries, packetsDown, packetsUp, tripMedian, tripTail}

func freePort() (int, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return l.Addr().(*net.TCPAddr).Port, l.Close()
}

// measure runs one program on one workload, with the server on core 0 and the clients on core 1.
func measure(ctx context.Context, p program, w workload, window time.Duration, folder string) (figures, error) {
	port, err := freePort()
	scratch, scratchErr := os.MkdirTemp(folder, "run")
	if err := errors.Join(err, scratchErr); err != nil {
		return nil, err
	}
	env := []string{
		"PATH=" + os.Getenv("PATH"), "PROFILE=" + os.Getenv("PROFILE"), "HOME=" + scratch, "SCRATCH=" + scratch, "NODE_ENV=production",
		"WORKLOAD=" + w.kind, fmt.Sprint("PORT=", port), fmt.Sprint("CLIENTS=", w.clients), fmt.Sprint("NPCS=", w.npcs), fmt.Sprint("MULTICASTS=", w.multicasts),
	}
	server, err := start(ctx, p.server, 0, append(env, "ROLE=server"))
	if err != nil {
		return nil, err
	}
	defer server.stop()
	if err := server.await("ticks", 0); err != nil {
		return nil, err
	}
	client, err := start(ctx, p.client, 1, append(env, "ROLE=client"))
	if err != nil {
		return nil, err
	}
	defer client.stop()
	if err := client.await("joined", float64(w.clients)); err != nil {
		return nil, err
	}

	since := time.Now().Add(warmUp)
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(warmUp + window + 500*time.Millisecond):
	}
	sent, err := server.rates(since)
	got, clientErr := client.rates(since)
	if err := errors.Join(err, clientErr); err != nil {
		return nil, err
	}
	return w.figures(sent, got, server.latest(), client.latest()), nil
}

func (w workload) figures(sent, got, server, client map[string]float64) figures {
	f, clientTicks := figures{memory: server["rss"]}, float64(w.clients)*sent["ticks"]
	switch w.kind {
	case "rpc":
		f[callsPerCPU] = sent["calls"] / sent["cpu"] / 1e6
	case "fanout":
		f[deliveries] = got["msgs"] / clientTicks
	default:
		f[payload], f[inView] = got["bytes"]/clientTicks, client["view"]
	}
	if w.kind != "rpc" {
		f[cpuPerTick], f[tickRate] = 1000*sent["cpu"]/sent["ticks"], sent["ticks"]
	}
	if _, reported := got["packets_down"]; reported {
		f[packetsDown], f[packetsUp] = got["packets_down"]/clientTicks, got["packets_up"]/clientTicks
		f[tripMedian], f[tripTail] = client["round_trip_p50"], client["round_trip_p99"]
	}
	return f
}
