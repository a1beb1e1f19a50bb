package replication_test

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/quic-go/quic-go/testutils/simnet"

	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/replication"
)

// dialFrom dials from an address on the simulated network. No packet leaves the process.
func (l *lab) dialFrom(ip, credentials string) (*replication.Client, error) {
	options := &replication.ClientOptions{Logger: quiet, Credentials: credentials}
	harness.Of(options).Socket = func() net.PacketConn {
		return simnet.NewSimConn(&net.UDPAddr{IP: net.ParseIP(ip), Port: int(l.sockets.Add(1))}, l.router)
	}
	return replication.Dial(l.t.Context(), l.server.URL(), testgame.Schema(), options)
}

func (l *lab) mustDialFrom(ip string) *replication.Client {
	l.t.Helper()
	c, err := l.dialFrom(ip, "")
	must(l.t, err)
	l.clients = append(l.clients, c)
	return c
}

func TestASchoolFitsBehindOneAddressAndNoMore(t *testing.T) {
	inLab(t, labOptions{rules: &rules{}}, func(l *lab) {
		var bell sync.WaitGroup
		pupils := make([]*replication.Client, 500)
		for i := range pupils {
			bell.Go(func() {
				var err error
				if pupils[i], err = l.dialFrom("192.0.2.1", ""); err != nil {
					l.t.Error(err)
				}
			})
		}
		if bell.Wait(); !l.t.Failed() {
			l.clients = pupils
		}
		time.Sleep(time.Second)
		_, err := l.dialFrom("192.0.2.1", "")
		is(t, err, replication.ServerFull)
		mentions(t, err.Error(), "MaxPerAddress")
		l.mustDialFrom("192.0.2.2")

		pupils[0].Close()
		time.Sleep(time.Second)
		l.mustDialFrom("192.0.2.1")
	})
}

func TestAnIPv6NetworkIsOneAddressAndLoopbackHasNoLimit(t *testing.T) {
	inLab(t, labOptions{server: replication.ServerOptions{Limits: replication.Limits{MaxPerAddress: 2}}}, func(l *lab) {
		for _, ip := range []string{"2001:db8::1", "2001:db8::2", "2001:db8:0:1::1", "127.0.0.1", "127.0.0.1", "127.0.0.1"} {
			l.mustDialFrom(ip)
		}
		_, err := l.dialFrom("2001:db8::ffff:3", "")
		is(t, err, replication.ServerFull)
	})
}

func TestConnectingAndLeavingInALoopIsSlowedDown(t *testing.T) {
	inLab(t, labOptions{server: replication.ServerOptions{Limits: replication.Limits{MaxPerAddress: 10}}}, func(l *lab) {
		joins := 0
		for start := time.Now(); time.Since(start) < 30*time.Second; time.Sleep(300 * time.Millisecond) {
			if c, err := l.dialFrom("192.0.2.1", ""); err == nil {
				c.Close()
				joins++
			} else {
				is(t, err, replication.ServerFull)
			}
		}
		near(t, "joins", float64(joins), 19, 1)
	})
}

func TestPendingHandshakesAreBoundedAndPlayersDoNotCount(t *testing.T) {
	options := replication.ServerOptions{Limits: replication.Limits{MaxHandshakes: 8}, Authenticate: func(ctx context.Context, credentials string) (replication.Identity, error) {
		if credentials == "stall" {
			<-ctx.Done()
		}
		return nil, ctx.Err()
	}}
	inLab(t, labOptions{server: options}, func(l *lab) {
		for range 10 {
			l.dial()
		}
		var stalled sync.WaitGroup
		stall := func() {
			stalled.Go(func() {
				_, err := l.dialFrom("192.0.2.1", "stall")
				is(t, err, replication.HandshakeTimeout)
			})
			l.run(100 * time.Millisecond)
		}
		for range 7 {
			stall()
		}
		l.dial()
		stall()
		_, err := l.dialFrom("192.0.2.2", "")
		is(t, err, replication.ServerFull)
		stalled.Wait()
		l.run(time.Second)
		l.dial()
	})
}

func TestAFailureThatClientsCanRepeatDoesNotFillTheLog(t *testing.T) {
	var log logBuffer
	options := replication.ServerOptions{Logger: log.logger(), Authenticate: func(context.Context, string) (replication.Identity, error) {
		return nil, errors.New("the database is down")
	}}
	inLab(t, labOptions{server: options}, func(l *lab) {
		for i := range 61 {
			if i == 60 {
				time.Sleep(10 * time.Second)
			}
			_, err := l.dialFrom("127.0.0.1", "")
			is(t, err, replication.Refused)
		}
		lines := log.take()
		equal(t, "lines", len(lines), 21)
		mentions(t, strings.Join(lines, ""), "skipped=40")
	})
}
