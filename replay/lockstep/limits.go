package lockstep

import (
	"time"
)

const (
	maxName       = 256 // bytes in a match id or a token
	maxPlayerName = 64  // characters
	maxJoinClaims = 64
	maxInputDelay = 300 // ticks

	minRate, maxRate = 0.01, 100

	// Each seat has an allowance of orders, which every tick adds to. An order costs
	// 1, and 1 more for every idsPerOrder units. The full allowances of all seats
	// fit in one tick of a replay.
	ordersPerTick = 20
	orderBurst    = 1200
	idsPerOrder   = 100

	// Each connection has an allowance of messages too; see messageCost. When it is
	// used up, the host reads more slowly.
	costPerSecond = 2000
	costBurst     = 4000

	historyPart = 1 << 20 // bytes of the replay in one message
	recentBytes = 8 << 20 // of the frames that a match keeps

	hashEvery     = 8   // ticks
	backstopEvery = 200 // ticks

	// A client that leaves more ticks than this between two hashes is not fully checked.
	maxHashInterval = 30
)

// limits are the limits and timeouts that tests lower.
type limits struct {
	matches     int
	connections int
	unseated    int // spectators and observers in one match
	visits      int // clients that one match's result lists

	backlog      int    // bytes that may wait to be written to a client
	window       uint32 // frames that a client may have without confirming them
	recentFrames int    // that a match keeps

	pingInterval   time.Duration
	joinTimeout    time.Duration // for a new connection to join
	readTimeout    time.Duration // for a client to answer a ping, or to send anything else
	stallTimeout   time.Duration // for a client to read a message, or to confirm a tick once its window is full
	rejoinTimeout  time.Duration // for which a match with no clients waits for a lost player
	confirmTimeout time.Duration // for clients to confirm the last hash
	lingerTimeout  time.Duration // for a lost spectator or observer to return; for clients to leave after the result
	closeTimeout   time.Duration // for clients to answer when the host closes their connections
}

var defaultLimits = limits{
	matches: 256, connections: 4096, unseated: 256, visits: 4096,
	backlog: 16 << 20, window: 300, recentFrames: 3600,
	pingInterval: 3 * time.Second, joinTimeout: 30 * time.Second,
	readTimeout: 30 * time.Second, stallTimeout: 30 * time.Second,
	rejoinTimeout: time.Minute, confirmTimeout: 2 * time.Second,
	lingerTimeout: 10 * time.Second, closeTimeout: time.Second,
}
