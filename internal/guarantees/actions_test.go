package guarantees

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/earshot-net/earshot/actor"
	"github.com/earshot-net/earshot/relevancy"
	"github.com/earshot-net/earshot/rpc"
)

// action is one thing for the game to do. Its numbers choose among whatever exists by then.
type action struct {
	Verb    string
	A, B, C int
	// Inside runs in the next hook or handler on the server, be it this action's own.
	Inside []action
}

func (a action) GoString() string {
	return fmt.Sprintf("{%s %d %d %d %#v}", a.Verb, a.A, a.B, a.C, a.Inside)
}

var (
	serverVerbs = strings.Fields(`spawn spawn destroy tearoff write write write write flip flip edit edit move move own possess attach
		instigate hide groups blind team dormant conngroups connteam watch shout shout flash tell hint ask travel`)
	outerVerbs = slices.Concat(strings.Fields(`step step step step step step step step step step churn churn churn race race conceal conceal
		send send send send send join leave pause cut cut`), serverVerbs)
)

func actions(verbs []string, depth int) *rapid.Generator[action] {
	number := rapid.IntRange(0, 255)
	var inside *rapid.Generator[[]action]
	if depth > 0 {
		inside = rapid.SliceOfN(actions(serverVerbs, depth-1), 1, 3)
	}
	return rapid.Custom(func(t *rapid.T) action {
		// rapid favours small numbers; the scrambling spreads them over all the verbs.
		verb := verbs[rapid.IntRange(0, 1<<16).Draw(t, "verb")*7919%len(verbs)]
		a := action{Verb: verb, A: number.Draw(t, "a"), B: number.Draw(t, "b"), C: number.Draw(t, "c")}
		if depth > 0 && rapid.IntRange(0, 3).Draw(t, "nest") == 3 {
			a.Inside = inside.Draw(t, "inside")
		}
		return a
	})
}

func pick[T any](list []T, n int) (item T) {
	if len(list) == 0 {
		return item
	}
	return list[n%len(list)]
}

// orNone picks nothing one time in four.
func orNone[T any](list []T, n int) (item T) {
	if n%4 == 3 {
		return item
	}
	return pick(list, n/4)
}

func realOf(p *piece) Piece {
	if p == nil {
		return nil
	}
	return p.real
}

func groupNames(bits uint) (names []string) {
	for i, name := range []string{"red", "green"} {
		if bits>>i&1 == 1 {
			names = append(names, name)
		}
	}
	return names
}

// do changes the server's world and the model alike.
func (g *game) do(a action) {
	if len(a.Inside) > 0 {
		g.inside = a.Inside
	}
	g.observe()
	defer g.observe()
	if a.Verb == "spawn" {
		if len(g.pieces) < 12 {
			g.spawn(kind(a.A)%kinds, a.B, orNone(g.players, a.C|a.C>>1&1))
		}
		return
	}
	if p := pick(g.pieces, a.A); p != nil {
		g.changeFields(a, p.real.State())
		g.changeSettings(a, p)
		g.makeCall(a, p)
	}
	if pl := pick(g.players, a.B); pl != nil {
		g.changePlayer(a, pl)
	}
}

func (g *game) spawn(k kind, at int, owner *player) *piece {
	p := &piece{real: k.make(), kind: k, serial: g.now(), born: g.world.Tick()}
	c := p.real.State()
	c.Serial, c.Pos, c.Text, c.OwnerText, c.OwnerCount = p.serial, actor.Vec2{X: float64(at % 24)}, g.marker(), g.marker(), p.serial
	c.Others, c.Simulated, c.Autonomous, c.TeamText = g.marker(), g.marker(), g.marker(), g.marker()
	c.List, c.OwnerList, c.TeamList = g.markerList(), g.markerList(), g.markerList()
	c.Map = map[int]string{0: g.marker(), 1: g.marker(), 2: g.marker()}
	if owner != nil {
		p.ownerConn = owner
		g.mustLink(actor.SetOwner(p.real, owner.conn), false)
	}
	g.spawning = p
	actor.Spawn(g.world, p.real)
	return p
}

func (g *game) markerList() []string { return []string{g.marker(), g.marker(), g.marker(), g.marker()} }

func (g *game) changeFields(a action, c *Cell) {
	switch a.Verb {
	case "write":
		*pick([]*string{&c.Text, &c.OwnerText, &c.Others, &c.Simulated, &c.Autonomous, &c.TeamText}, a.B) = g.marker()
		*pick([]*int{&c.Count, &c.OwnerCount}, a.C) = g.now()
		if a.C%16 == 5 {
			c.Ref = actor.RefTo(realOf(pick(g.pieces, a.B)))
		}
	case "flip":
		c.Flag = !c.Flag
	case "move":
		c.Pos = actor.Vec2{X: float64(a.B%96) / 4, Y: float64(a.C % 4)}
	case "edit":
		list := pick([]*[]string{&c.List, &c.OwnerList, &c.TeamList}, a.B)
		switch at := a.C / 8 % (len(*list) + 1); a.C % 8 {
		case 0:
			c.Map[a.B%5] = g.marker()
		case 1:
			delete(c.Map, a.B%5)
		case 2, 3:
			*list = slices.Insert(*list, at, g.marker())
		case 4:
			*list = slices.Delete(*list, at, min(at+1, len(*list)))
		default:
			*list = slices.Replace(*list, at, min(at+1, len(*list)), g.marker())
		}
	}
}

func (g *game) changeSettings(a action, p *piece) {
	switch other := orNone(g.pieces, a.B); a.Verb {
	case "destroy":
		p.dying = true
		actor.Destroy(p.real)
	case "tearoff":
		p.dying = true
		actor.TearOff(p.real)
	case "own":
		g.setOwner(p, other, pick(g.players, a.B), a.C)
	case "attach":
		if g.mustLink(relevancy.Attach(p.real, realOf(other)), other.reaches(p)) {
			p.parent = other
		}
	case "instigate":
		p.causer = other
		relevancy.SetInstigator(p.real, realOf(other))
	case "hide":
		p.hidden = !p.hidden
		relevancy.SetHidden(p.real, p.hidden)
	case "groups":
		p.groups = uint(a.B % 4)
		relevancy.SetGroups(p.real, groupNames(p.groups)...)
	case "blind":
		p.real.State().Blind = uint64(a.B)
	case "team":
		p.team = a.B % 3
		actor.SetTeam(p.real, p.team)
	case "dormant":
		p.dormant = !p.dormant
		actor.SetDormant(p.real, p.dormant)
	}
}

// mustLink checks that a link was refused just if it made a cycle, and reports whether it was made.
func (g *game) mustLink(err error, cycle bool) bool {
	if errors.Is(err, actor.ErrCycle) != cycle || !cycle && err != nil {
		g.failf("a link with cycle=%v gave %v", cycle, err)
	}
	return err == nil
}

func (g *game) setOwner(p, other *piece, pl *player, choice int) {
	var owner actor.Owner
	switch {
	case choice%2 == 0 && pl != nil:
		owner, other = pl.conn, nil
	case other != nil:
		owner, pl = other.real, nil
	default:
		owner, pl = pick([]actor.Owner{nil, actor.Server}, choice/2), nil
	}
	if g.mustLink(actor.SetOwner(p.real, owner), other.reaches(p)) {
		p.owner, p.ownerConn = other, pl
		g.dropLostPawns()
	}
}

func (g *game) dropLostPawns() {
	for _, pl := range g.players {
		if pl.pawn != nil && pl.pawn.owningConn() != pl {
			pl.losePawn()
		}
	}
}

func (g *game) possess(pl *player, p *piece) {
	if pl.pawn == p {
		return
	}
	// For a moment it has no pawn, and may be sent what that entitles it to.
	pl.losePawn()
	g.observe()
	if p != nil {
		pl.pawn, p.owner, p.ownerConn = p, nil, pl
		g.dropLostPawns()
	}
	pl.conn.Possess(realOf(p))
	g.observe()
}

func (g *game) changePlayer(a action, pl *player) {
	switch a.Verb {
	case "possess":
		g.possess(pl, orNone(g.pieces, a.A))
	case "conngroups":
		pl.groups = uint(a.C % 4)
		relevancy.SetConnGroups(pl.conn, groupNames(pl.groups)...)
	case "connteam":
		pl.team = a.C % 3
		pl.conn.SetTeam(pl.team)
	case "travel": // back into the same room, where whatever is late from this stay could do most harm
		if pl.conn.Connected() {
			pl.traveled = true
			g.travel(pl.conn, pick([]string{"test", "detour"}, a.C))
		}
	case "watch":
		pl.watched = orNone(g.pieces, a.A)
		relevancy.ViewFrom(pl.conn, realOf(pl.watched))
	}
}

func (g *game) makeCall(a action, p *piece) {
	cell, ref, owner := p.real.State(), orNone(g.pieces, a.B), p.owningConn()
	includes, narrowed := func(*player) bool { return true }, []rpc.Recipients(nil)
	if chosen := pick(g.players, a.C/4); chosen != nil && a.C%4 == 1 {
		includes, narrowed = func(pl *player) bool { return pl != chosen }, []rpc.Recipients{rpc.Except(chosen.conn)}
	} else if chosen != nil && a.C%4 == 2 {
		includes, narrowed = func(pl *player) bool { return pl == chosen }, []rpc.Recipients{rpc.Only(chosen.conn)}
	}
	isOwner := func(pl *player) bool { return pl == owner }

	var c *call
	var err error
	switch marker := g.marker(); {
	case a.Verb == "shout":
		c = g.expect(p, true, ref, marker, includes)
		err = cell.MulticastShout(c.n, actor.RefTo(realOf(ref)), marker, narrowed...)
	case a.Verb == "flash":
		c = g.expect(p, false, nil, marker, includes)
		err = cell.MulticastFlash(c.n, marker, narrowed...)
	case owner == nil:
		return
	case a.Verb == "tell":
		c = g.expect(p, true, ref, marker, isOwner)
		err = cell.ClientTell(c.n, actor.RefTo(realOf(ref)), marker)
	case a.Verb == "hint":
		c = g.expect(p, false, nil, marker, isOwner)
		err = cell.ClientHint(c.n, marker)
	case a.Verb == "ask":
		c = g.expect(p, true, nil, marker, isOwner)
		err = g.serverAsks(cell, c)
	default:
		return
	}
	unsendable := a.Verb != "shout" && a.Verb != "flash" && len(c.to) == 0
	if (err != nil) != unsendable && !errors.Is(err, rpc.OverBudget) {
		g.failf("%s %d returned %v, with %d recipients", a.Verb, c.n, err, len(c.to))
	}
}

func (g *game) serverAsks(cell *Cell, c *call) error {
	g.asking = true
	defer func() { g.asking = false }()
	return cell.RemoteAsk(c.n, g.replyTo(c))
}

func (g *game) replyTo(c *call) rpc.Reply[int] {
	c.replies = -1
	return func(value int, err error) {
		if c.replies++; c.replies > 0 || err == nil && value != -c.n {
			g.failf("call %d got reply number %d: %d, %v", c.n, c.replies+1, value, err)
		}
	}
}
