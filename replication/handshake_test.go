package replication_test

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/earshot-net/earshot/actor"
	shooter "github.com/earshot-net/earshot/examples/shooter/game"
	"github.com/earshot-net/earshot/internal/catalog"
	"github.com/earshot-net/earshot/internal/harness"
	"github.com/earshot-net/earshot/internal/testgame"
	"github.com/earshot-net/earshot/internal/transport"
	"github.com/earshot-net/earshot/internal/wire"
	"github.com/earshot-net/earshot/internal/world"
	"github.com/earshot-net/earshot/replication"
	"github.com/earshot-net/earshot/replication/schema"
)

func TestASchemaMismatchNamesWhatDiffers(t *testing.T) {
	// The client's build has another Thing, lacks Gear, and has the shooter's types too.
	var specs []catalog.Spec
	for _, spec := range world.Inner(schema.Merge(testgame.Schema(), shooter.Schema())).Specs {
		switch own := &spec.Parts[0]; spec.Name {
		case "Gear", "Player", "Bullet":
			continue
		case "Thing":
			own.Fields[2].Signature, own.Methods[thingMethod("ping")].Unreliable = "int8", true
		}
		specs = append(specs, spec)
	}
	other := schema.Schema(world.FaceOf(catalog.New(specs)))

	inLab(t, labOptions{}, func(l *lab) {
		_, err := l.tryDial(l.server.URL(), &other, &replication.ClientOptions{})
		is(l.t, err, replication.SchemaMismatch)
		mentions(l.t, detailOf(err),
			`testgame.Thing.N is "field all int8" on the client and "field all int" on the server`,
			`testgame.Thing.ping is "Server unreliable (int)" on the client and "Server reliable (int)" on the server`,
			`testgame.Gear" is only on the server`, `game.Scoreboard is only on the client`)
	})
}

func TestMergedSchemasAgreeInAnyOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &lab{t: t, router: newBadRouter(0, 0)}
		options := &replication.ServerOptions{}
		harness.Of(options).Socket = l.socket
		var err error
		l.server, err = replication.Listen("127.0.0.1:1", schema.Merge(testgame.Schema(), shooter.Schema()), options)
		must(t, err)
		defer l.serve()()
		_, err = l.server.NewRoom("both", &rules{start: func(w *actor.World) {
			actor.Spawn(w, &testgame.Snail{N: 1})
			actor.Spawn(w, &shooter.Scoreboard{})
		}}, nil)
		must(t, err)
		c, err := l.tryDial(l.server.URL(), schema.Merge(shooter.Schema(), testgame.Schema(), shooter.Schema()), &replication.ClientOptions{})
		must(t, err)
		l.settle()
		equal(t, "replicas", [2]int{count[*testgame.Snail](c.World()), count[*shooter.Scoreboard](c.World())}, [2]int{1, 1})
	})
}

func TestAServerIsVerifiedByItsFingerprint(t *testing.T) {
	inLab(t, labOptions{}, func(l *lab) {
		_, rest, _ := strings.Cut(l.server.URL(), "@")
		_, err := l.tryDial("earshot://"+strings.Repeat("A", 43)+"@"+rest, testgame.Schema(), &replication.ClientOptions{})
		mentions(l.t, fmt.Sprint(err), "does not match the URL's fingerprint")

		_, err = l.tryDial("earshot://"+rest, testgame.Schema(), &replication.ClientOptions{RootCAs: x509.NewCertPool()})
		if _, ok := errors.AsType[*tls.CertificateVerificationError](err); !ok {
			l.t.Errorf("without a fingerprint, got %v", err)
		}
		l.onServer(func(w *actor.World) { equal(l.t, "actors", count[actor.Actor](w), 0) })
	})
}

func TestAServerWithACertificateIsVerifiedByTheRoots(t *testing.T) {
	public, key, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, key)
	must(t, err)
	cert, err := x509.ParseCertificate(der)
	must(t, err)
	roots := x509.NewCertPool()
	roots.AddCert(cert)

	config := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: key}}}
	inLab(t, labOptions{server: replication.ServerOptions{TLS: config}}, func(l *lab) {
		equal(l.t, "URL", l.server.URL(), "earshot://127.0.0.1:1")
		_, err := l.tryDial(l.server.URL(), testgame.Schema(), &replication.ClientOptions{RootCAs: roots})
		must(l.t, err)
		if _, err = l.tryDial(l.server.URL(), testgame.Schema(), &replication.ClientOptions{RootCAs: x509.NewCertPool()}); err == nil {
			l.t.Error("an unknown certificate was accepted")
		}
	})
}

func TestAURLPicksItsRoom(t *testing.T) {
	inLab(t, labOptions{}, func(l *lab) {
		t := l.t
		room, err := l.server.NewRoom("salle d'été/2?", &rules{start: func(w *actor.World) { actor.Spawn(w, &testgame.Snail{}) }}, nil)
		must(t, err)
		c, err := l.tryDial(" "+room.URL()+"\r\n", testgame.Schema(), &replication.ClientOptions{})
		must(t, err)
		inOldest := l.dial()
		l.settle()
		equal(t, "snails", [2]int{count[*testgame.Snail](c.World()), count[*testgame.Snail](inOldest.World())}, [2]int{1, 0})

		_, err = l.tryDial(l.server.URL()+"/nowhere", testgame.Schema(), &replication.ClientOptions{})
		is(t, err, replication.NoSuchRoom)
	})
}

// rewriting is a link that changes its hello.
type rewriting struct {
	transport.Link
	hello []byte
}

func (r rewriting) Send(*wire.Batch) { r.Link.Send(&wire.Batch{Stream: r.hello}) }

func TestABadHelloIsRefusedWithItsReason(t *testing.T) {
	for reason, hello := range map[replication.Reason][]byte{
		replication.VersionMismatch:   wire.AppendFrame(nil, wire.FrameHello, []byte{wire.Version + 1, 0xc1}),
		replication.ProtocolViolation: append(wire.AppendUint(nil, 1<<30), wire.FrameHello),
		replication.HandshakeTimeout:  {100},
		replication.ServerLost:        wire.AppendMessage(nil, wire.FrameHello, &wire.Hello{Version: wire.Version, Purpose: wire.ToResume, Token: "a guess", Attempt: 1}),
	} {
		inLab(t, labOptions{}, func(l *lab) {
			l.dial() // so that there is a player to take over
			options := &replication.ClientOptions{Limits: replication.Limits{HandshakeTimeout: time.Minute}}
			harness.Of(options).Wrap = func(link transport.Link) transport.Link { return rewriting{link, hello} }
			_, err := l.tryDial(l.server.URL(), testgame.Schema(), options)
			if d, ok := errors.AsType[*replication.Disconnect](err); !ok || d.Reason != reason || !d.Remote {
				l.t.Errorf("got %v, want the server to say %v", err, reason)
			}
		})
	}
}

func TestDiallingNobodySaysSo(t *testing.T) {
	inLab(t, labOptions{}, func(l *lab) {
		_, err := l.tryDial("earshot://127.0.0.1:999", testgame.Schema(), &replication.ClientOptions{})
		mentions(l.t, fmt.Sprint(err), "no answer", "UDP port")
	})
}

type misspeltRules struct{}

func (*misspeltRules) Join(*actor.Conn) {}

type misnamedRules struct{}

func (*misnamedRules) OnStart(*actor.World) {}

func TestSetUpMistakesNameTheirFix(t *testing.T) {
	for _, url := range []string{"", "localhost:4433", "https://localhost:4433", "earshot://localhost"} {
		_, err := replication.Dial(context.Background(), url, testgame.Schema(), nil)
		mentions(t, fmt.Sprint(err), "Server.URL")
	}
	_, err := replication.Dial(context.Background(), "earshot://abc@localhost:1", testgame.Schema(), nil)
	mentions(t, fmt.Sprint(err), "fingerprint", "damaged")
	_, err = replication.Listen("localhost:0", nil, nil)
	mentions(t, fmt.Sprint(err), "Schema")
	_, err = replication.Listen("localhost:0", testgame.Schema(), &replication.ServerOptions{Limits: replication.Limits{MaxState: 1 << 29}})
	mentions(t, fmt.Sprint(err), "MaxBacklog")

	srv := newNet(t, nil).Server
	for want, try := range map[string]func() (*replication.Room, error){
		"func(*actor.World, *actor.Conn)": func() (*replication.Room, error) { return srv.NewRoom("a", &misspeltRules{}, nil) },
		"name it Start":                   func() (*replication.Room, error) { return srv.NewRoom("a", &misnamedRules{}, nil) },
		"pass a pointer":                  func() (*replication.Room, error) { return srv.NewRoom("a", rules{}, nil) },
		"one by that name":                func() (*replication.Room, error) { return srv.NewRoom("test", nil, nil) },
		"1 to 1000": func() (*replication.Room, error) {
			return srv.NewRoom("a", nil, &replication.RoomOptions{TickRate: -1})
		},
	} {
		_, err := try()
		mentions(t, fmt.Sprint(err), want)
	}
}
