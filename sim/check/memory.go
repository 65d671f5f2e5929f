package check

import (
	"math"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/sseprove/sseprove/sim/check/internal/graph"
)

// defaultMemory leaves half of the memory to the user's reducer and to whatever else is running.
func defaultMemory() uint64 {
	const unknown = 4 << 30
	allowed, err := memlimit.FromSystem()
	if err != nil {
		allowed = unknown
	}
	if container, err := memlimit.FromCgroup(); err == nil {
		allowed = min(allowed, container)
	}
	return allowed / 2
}

// newAccount keeps some of the limit back for what a search does not count: the program itself, and the heap's slack.
func newAccount(limit uint64) *graph.Memory {
	const program = 16 << 20
	return &graph.Memory{Limit: int64(min(limit-min(limit/2, program), math.MaxInt64) / 8 * 7)}
}

// reclaim runs release, and collects at once if that gave back much of the limit.
// Otherwise the next search could fill the limit again before the heap is next collected.
func reclaim(account *graph.Memory, release func()) {
	before := account.Used()
	if release(); before-account.Used() > account.Limit/32 {
		debug.FreeOSMemory()
	}
}
