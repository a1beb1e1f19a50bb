package inspectapi

// Conns answers api/conns, which takes room.
type Conns struct {
	// Seconds is the room's clock. Rates come from the differences between two answers.
	Seconds float64 `json:"seconds"`
	Conns   []Conn  `json:"conns"` // in the order of joining
}

// Conn is a connection.
type Conn struct {
	ID   uint64 `json:"id"`
	Pawn *Link  `json:"pawn,omitempty"`
	Name string `json:"name"` // its pawn's replicated Name field, if there is one
	Away bool   `json:"away"`
	// RTTMillis is QUIC's smoothed round trip; a host's is 0.
	RTTMillis float64 `json:"rttMillis"`
	// Loss is the share of about the last 100 datagrams that were lost, or came too late to use.
	Loss float64 `json:"loss"`
	// Budget is the bytes a second that updates and spawns may fill its link to, or 0 for no limit.
	Budget int `json:"budget"`
	// Backlog is the reliable bytes that it has not acknowledged.
	Backlog int `json:"backlog"`
	// Held counts its replicas, and Waiting the relevant actors that its link has had no room for.
	Held    int `json:"held"`
	Waiting int `json:"waiting"`
	// Sent and Received count bytes since it entered the room, without QUIC's own.
	Sent     uint64 `json:"sent"`
	Received uint64 `json:"received"`
}

// Traffic answers api/traffic, which takes room. A room sorts its bytes only while it is asked for this at least every
// five seconds, and the figures are totals since that began. The first answer is therefore empty.
type Traffic struct {
	Seconds float64 `json:"seconds"` // for which it has counted
	// Sent and Received are all bytes. What Types leave of them is headers, acknowledgements, replies and echoes.
	Sent     float64       `json:"sent"`
	Received float64       `json:"received"`
	Types    []TypeTraffic `json:"types"` // every type, in the order of Server.Types
}

// TypeTraffic is the bytes of one actor type.
type TypeTraffic struct {
	Name string `json:"name"`
	// Framing is what is sent besides fields and calls: spawns, despawns, handles and masks.
	Framing float64         `json:"framing"`
	Fields  []MemberTraffic `json:"fields"`
	Methods []MemberTraffic `json:"methods"`
}

// MemberTraffic is the bytes of one field or method.
type MemberTraffic struct {
	Name     string  `json:"name"`
	Sent     float64 `json:"sent"`
	Received float64 `json:"received"`
	Count    uint64  `json:"count"` // values or calls
}

// Ticks answers api/ticks, which takes room.
type Ticks struct {
	Stages []string `json:"stages"`
	// IntervalMillis is the time that a tick may take.
	IntervalMillis float64 `json:"intervalMillis"`
	// Samples cover the last three minutes, oldest first. Each is one second's worth of ticks.
	Samples []Sample `json:"samples"`
}

// Sample is the times of some ticks.
type Sample struct {
	Tick        uint64    `json:"tick"`       // the last
	MeanMillis  []float64 `json:"meanMillis"` // by stage
	WorstMillis float64   `json:"worstMillis"`
}
