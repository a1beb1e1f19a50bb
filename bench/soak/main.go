// Soak plays many clients against a server for a long time, over real QUIC on loopback, and fails if a replica differs
// at the end, a reliable call is unaccounted for, or memory grows. It starts the server itself, as a second process.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"time"
)

// serverRole is in the environment of the process that is to be the server.
const serverRole = "EARSHOT_SOAK_SERVER"

type options struct {
	clients int
	length  time.Duration
	loss    float64
	seed    uint64
	bad     bool
}

func main() {
	var o options
	flag.IntVar(&o.clients, "clients", 200, "how many honest clients play at once, up to 2,000")
	flag.DurationVar(&o.length, "for", 10*time.Minute, "how long they play")
	flag.Float64Var(&o.loss, "loss", 0.05, "the share of their packets that is lost each way, up to 0.3")
	flag.Uint64Var(&o.seed, "seed", 1, "for the game's and the players' choices; timing still varies")
	flag.BoolVar(&o.bad, "bad", false, "add waves of clients that flood, stall and lie")
	flag.Parse()

	var err error
	switch {
	case os.Getenv(serverRole) != "":
		err = serve(os.Stdin, os.Stdout, nil)
	case flag.NArg() > 0 || o.clients < 1 || o.clients > 2000 || o.length <= 0 || !(o.loss >= 0 && o.loss <= 0.3):
		flag.Usage()
		os.Exit(2)
	default:
		err = withServerProcess(o, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

// withServerProcess runs the soak. The server ends with its input, so it cannot outlive this process.
func withServerProcess(o options, out io.Writer) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// The clients' sockets are wrapped, so quic-go cannot size their buffers, and would say so.
	if err := os.Setenv("QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING", "true"); err != nil {
		return err
	}
	server := exec.Command(self)
	server.Env, server.Stderr = append(os.Environ(), serverRole+"=1"), os.Stderr
	requests, inErr := server.StdinPipe()
	answers, outErr := server.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	err = soak(o, newRemote(requests, answers), loopbackSocket, out)
	if err = errors.Join(err, requests.Close(), server.Wait()); server.ProcessState != nil {
		fmt.Fprintf(out, "the server took %v of CPU\n", (server.ProcessState.UserTime() + server.ProcessState.SystemTime()).Round(time.Second))
	}
	return err
}

func loopbackSocket() net.PacketConn {
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		panic(err) // out of descriptors, which no run survives
	}
	return socket
}
