package main

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/earshot-net/earshot/examples/lobby/game"
	"github.com/earshot-net/earshot/replication/nettest"
)

func TestAnotherPlayersTextStaysText(t *testing.T) {
	net := nettest.New(t, game.Schema(), nil, nil)
	opened := game.Open(net.Server)
	reader, readerErr := net.Dial(nettest.Link{}, game.LobbyName, nil)
	writer, writerErr := net.Dial(nettest.Link{}, game.LobbyName, nil)
	if err := errors.Join(opened, readerErr, writerErr); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	screen{&out}.follow(reader.Client)
	net.Step(1)
	out.Reset()

	me := nettest.Replica(writer, nettest.Pawn[*game.Player](writer))
	if err := me.ServerRename("a\x1b[2Jb"); err != nil {
		t.Fatal(err)
	}
	net.Run(time.Second)
	if err := me.ServerSay("\r\n\a\b\x00\x7f \u009b\x9b \u202e\u2028 héllo 世界 %d"); err != nil {
		t.Fatal(err)
	}
	net.Run(time.Second)

	want := strings.ReplaceAll("* player 2 is now a?[2Jb.\n<a?[2Jb> ?????? ?? ?? héllo 世界 %d\n", "?", "\ufffd")
	if out.String() != want {
		t.Errorf("the terminal got %q, not %q", out.String(), want)
	}
}
