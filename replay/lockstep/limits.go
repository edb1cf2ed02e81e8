package lockstep

import "time"

const (
	maxName          = 256 // bytes in a match id or a token
	maxPlayerName    = 64  // characters
	maxJoinClaims    = 64
	matchesPerClient = 64
	maxInputDelay    = 300 // ticks

	minRate, maxRate = 0.01, 100

	// A seat's orders draw on an allowance that each tick adds to. An order costs
	// 1, and 1 more for every idsPerOrder units. The whole allowance of every seat
	// fits in one tick of a replay.
	ordersPerTick = 20
	orderBurst    = 1200
	idsPerOrder   = 100

	// A connection's messages draw on an allowance too; see cost. Past it, the
	// host reads more slowly.
	costPerSecond = 2000
	costBurst     = 4000

	historyPart = 1 << 20 // bytes of the replay in one message
	pastBytes   = 8 << 20 // of the frames that a match keeps

	hashEvery     = 8   // ticks
	backstopEvery = 200 // ticks

	// A client that leaves more ticks than this between two hashes is not fully checked.
	maxHashInterval = 30

	keptAcks = 512 // which a client can send again; they span more ticks than a match keeps
)

// limits are those that tests have to lower to reach.
type limits struct {
	matches     int
	connections int
	unseated    int // spectators and observers in one match
	visits      int // clients that one match's result lists

	backlog int    // bytes that may wait to be written to a client
	window  uint32 // frames that a client may have without confirming them
	past    int    // frames that a match keeps

	join    time.Duration // for a new connection to join
	ping    time.Duration // between the host's pings
	silence time.Duration // for a client to answer one, or to say anything else
	stall   time.Duration // for a client to take a message, or to open its window
	absence time.Duration // for which a match with no clients waits for a lost player
	confirm time.Duration // for clients to confirm the last hash
	linger  time.Duration // for a lost spectator or observer to return; for clients to leave after the result
}

var defaultLimits = limits{
	matches: 256, connections: 4096, unseated: 256, visits: 4096,
	backlog: 16 << 20, window: 300, past: 3600,
	join: 30 * time.Second, stall: 30 * time.Second, absence: time.Minute,
	ping: 3 * time.Second, silence: 30 * time.Second,
	confirm: 2 * time.Second, linger: 10 * time.Second,
}
