package guarantees

import (
	"maps"
	"math"
	"slices"

	"github.com/earshot-net/earshot/actor"
)

// This file is the naive model. It keeps its own copy of every link and setting, works each answer out from scratch,
// and shares no code with the engine.

type kind int

const (
	near kind = iota
	lazy
	plain
	always
	private
	internal
	follower
	shy
	shyNear
	kinds
)

func (k kind) make() Piece {
	return [...]Piece{&Near{}, &Lazy{}, &Plain{}, &Always{}, &Private{}, &Internal{}, &Follower{}, &Shy{}, &ShyNear{}}[k]
}

func (k kind) culled() bool { return k == near || k == lazy || k == shyNear }

// piece is the model of an actor.
type piece struct {
	real   Piece
	kind   kind
	serial int
	born   uint64 // tick
	// died is the instant at which it went, or 0.
	died            int
	dying           bool
	ownerConn       *player
	owner           *piece
	parent, causer  *piece
	hidden, dormant bool
	groups          uint
	team            int
	// states is every state that it has had.
	states []fields
}

// player is the model of a connection.
type player struct {
	conn    *actor.Conn
	pawn    *piece
	lastEye *actor.Vec2
	watched *piece
	groups  uint
	team    int
	left    bool
	// traveled is set once its client is on its way to another stay, which is another player.
	traveled bool
	// inReach has the pieces that it may hold in this tick, secrecy aside.
	inReach map[*piece]bool
	// mayRead has the markers that it has been entitled to at some instant.
	mayRead map[string]bool
	owned   map[*piece]bool
	gains   int
}

func (p *piece) owningConn() *player {
	if p.owner != nil {
		return p.owner.owningConn()
	}
	return p.ownerConn
}

func (p *piece) effectiveTeam() int {
	switch {
	case p.team != 0:
		return p.team
	case p.owner != nil:
		return p.owner.effectiveTeam()
	case p.ownerConn != nil:
		return p.ownerConn.team
	}
	return 0
}

// reaches reports whether q is p, or above it by owners and attachments.
func (p *piece) reaches(q *piece) bool {
	return p != nil && (p == q || p.owner.reaches(q) || p.parent.reaches(q))
}

func (pl *player) distanceTo(p *piece) float64 {
	var eyes []actor.Vec2
	if pl.watched != nil {
		eyes = append(eyes, pl.watched.real.State().Pos)
	}
	if pl.pawn != nil {
		eyes = append(eyes, pl.pawn.real.State().Pos)
	} else if pl.lastEye != nil && pl.watched == nil {
		eyes = append(eyes, *pl.lastEye)
	}
	least := math.Inf(1)
	for _, eye := range eyes {
		d := eye.Sub(p.real.State().Pos)
		least = min(least, math.Sqrt(d.X*d.X+d.Y*d.Y))
	}
	return least
}

func (pl *player) losePawn() {
	if pl.pawn != nil {
		pl.lastEye, pl.pawn = new(pl.pawn.real.State().Pos), nil
	}
}

type answer int

const (
	secret answer = iota
	far
	relevant
)

// rules is the seven rules. The limit gives the distance that counts for a piece.
func (pl *player) rules(p *piece, limit func(*piece) float64) answer {
	viewsFrom := func(q *piece) bool { return q != nil && (q == pl.pawn || q == pl.watched) }
	switch {
	case p.kind == internal:
		return secret
	case p.owningConn() == pl:
		return relevant
	case p.kind == private, p.hidden, p.groups != 0 && p.groups&pl.groups == 0,
		(p.kind == shy || p.kind == shyNear) && p.real.State().Blind>>pl.conn.ID()&1 == 1:
		return secret
	case p.kind == always, viewsFrom(p), viewsFrom(p.causer):
		return relevant
	case p.parent != nil:
		return pl.rules(p.parent, limit)
	case p.kind == follower && p.owner != nil:
		return pl.rules(p.owner, limit)
	case p.kind.culled() && pl.distanceTo(p) > limit(p):
		return far
	}
	return relevant
}

func toEnter(*piece) float64 { return Cull }
func toStay(*piece) float64  { return Leave }

// standing is what a connection is to an actor.
type standing struct{ owns, possesses, teammate bool }

func (pl *player) standingTo(p *piece) standing {
	owns := p.owningConn() == pl
	return standing{owns, pl.pawn == p, owns || pl.team != 0 && pl.team == p.effectiveTeam()}
}

// fields is a copy of a Cell's replicated fields, but for the initial one.
type fields struct {
	pos                                                  actor.Vec2
	count, ownerCount                                    int
	flag                                                 bool
	ref                                                  actor.Ref[Piece]
	text, ownerText, others, simulated, autonomous, team string
	list, ownerList, teamList                            []string
	entries                                              map[int]string
}

func fieldsOf(c *Cell) fields {
	return fields{
		c.Pos, c.Count, c.OwnerCount, c.Flag, c.Ref, c.Text, c.OwnerText, c.Others, c.Simulated, c.Autonomous, c.TeamText,
		c.List, c.OwnerList, c.TeamList, c.Map,
	}
}

func (f fields) clone() fields {
	f.list, f.ownerList, f.teamList, f.entries = slices.Clone(f.list), slices.Clone(f.ownerList), slices.Clone(f.teamList), maps.Clone(f.entries)
	return f
}

func (f fields) equal(g fields) bool {
	return f.pos == g.pos && f.count == g.count && f.ownerCount == g.ownerCount && f.flag == g.flag && f.ref == g.ref &&
		f.text == g.text && f.ownerText == g.ownerText && f.others == g.others && f.simulated == g.simulated &&
		f.autonomous == g.autonomous && f.team == g.team && slices.Equal(f.list, g.list) &&
		slices.Equal(f.ownerList, g.ownerList) && slices.Equal(f.teamList, g.teamList) && maps.Equal(f.entries, g.entries)
}

// seenWith zeroes the fields whose audience leaves that standing out.
func (f fields) seenWith(s standing) fields {
	if s.owns {
		f.others = ""
	} else {
		f.ownerCount, f.ownerText, f.ownerList = 0, "", nil
	}
	if s.possesses {
		f.simulated = ""
	} else {
		f.autonomous = ""
	}
	if !s.teammate {
		f.team, f.teamList = "", nil
	}
	return f
}

func (f fields) markers() []string {
	return slices.Concat([]string{f.text, f.ownerText, f.others, f.simulated, f.autonomous, f.team},
		f.list, f.ownerList, f.teamList, slices.Collect(maps.Values(f.entries)))
}
