package explore

import (
	"errors"
	"fmt"

	"github.com/sseprove/sseprove/sim/monitor"
	"github.com/sseprove/sseprove/sim/report"
	"github.com/sseprove/sseprove/sim/trace"
)

// explain turns the shortest failure of each property into a confirmed and shrunk counterexample.
func (e *exploration) explain(total *tally, result *report.Result) {
	if total.broken == 0 {
		return
	}
	k, err := newWalker(e.scope, &e.limits, e.seed)
	if err != nil {
		// What stopped the search has been given already.
		if !errors.Is(total.err, err) {
			result.Reasons = append(result.Reasons, err.Error())
		}
		return
	}
	for property := range total.broken.Each() {
		v, run, err := e.counterexample(k, total.shortest[property], property)
		if v != nil {
			v.Run = run + 1
			result.Violations = append(result.Violations, *v)
		}
		if err != nil {
			result.Reasons = append(result.Reasons, fmt.Sprintf("run %d broke %v, but %v", run+1, property, err))
		}
	}
	if err := k.world.Close(); err != nil {
		result.Reasons = append(result.Reasons, err.Error())
	}
}

// counterexample shrinks the first failure and, while the story stays long, the next ones too.
func (e *exploration) counterexample(k *walker, failures []failure, property monitor.Property) (*report.Violation, uint64, error) {
	var best []trace.Step
	var run uint64
	for _, f := range failures {
		var steps []trace.Step
		k.run(f.run, &steps)
		shrunk, confirmed := k.runner.Shrink(steps, property)
		if !confirmed {
			return nil, f.run, errors.Join(trace.ErrNotRepeatable, k.world.Err)
		}
		if best == nil || len(shrunk) < len(best) {
			best, run = shrunk, f.run
		}
		// A page, or a long run, is too slow to shrink twice.
		if len(best) <= trace.LongStory || e.scope.Subject.Page || f.steps > 10*trace.LongStory {
			break
		}
	}
	v, err := trace.Counterexample(e.scope, best, 0, property)
	return v, run, err
}
