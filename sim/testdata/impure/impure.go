// Package impure breaks each rule of the core, for the purity test to find.
package impure

import (
	"fmt"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

type row struct{ speed float32 } // want float

func floats(n int) int {
	_, _ = strconv.ParseFloat("1", 64) // want float
	n += int(math.Sqrt(2))             // want float
	return n*1e3 + math.MaxInt8
}

func outside(files fs.FS) { // want I/O
	_ = time.Now()     // want clock
	_ = os.Getenv("A") // want I/O
	fmt.Println()      // want I/O
	println()          // want I/O
	_ = rand.Int()     // want unlisted import
	_ = fmt.Sprint(1)
}

func threads() {
	go threads()       // want goroutine
	_ = make(chan int) // want goroutine
	_ = sync.Mutex{}   // want goroutine
}

func order[M ~map[int]int](plain map[int]int, generic M) int {
	for range plain { // want map order
	}
	for range generic { // want map order
	}
	_ = maps.Keys(plain) // want map order
	return plain[0]
}

var (
	count int
	table = []struct{ n int }{{1}}
	seen  = map[int]bool{}
	log   strings.Builder
)

func init() { count = 1 }

func globals(use func(*int)) int {
	count = 2             // want mutable global
	count++               // want mutable global
	table[0].n = 2        // want mutable global
	delete(seen, 1)       // want mutable global
	slices.Reverse(table) // want mutable global
	log.Reset()           // want mutable global
	use(&count)           // want mutable global
	alias := &table[0]
	alias.n = 3 // want mutable global
	own := table[0]
	own.n = 4
	return count + own.n
}
