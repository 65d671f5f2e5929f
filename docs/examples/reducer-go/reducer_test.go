package review

import (
	"testing"

	"github.com/sseprove/sseprove/sim/simtest"
)

func TestRandomSchedules(t *testing.T) {
	simtest.Explore(t, Reducer{}, simtest.Options{})
	simtest.Explore(t, Reducer{}, simtest.Options{Profile: "feed"})
}

func TestEverySchedule(t *testing.T) {
	simtest.Check(t, Reducer{}, simtest.Options{})
	simtest.Check(t, Reducer{}, simtest.Options{Profile: "feed"})
}
