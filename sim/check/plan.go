package check

import (
	"cmp"
	"fmt"

	"github.com/sseprove/sseprove/sim"
)

// The largest bounds that a state has room for.
const (
	MaxEvents  = 250
	MaxTickets = 4
)

// usualBudget is that of a hazard that is named without a number.
const usualBudget = 1

// A preset is a scope's bounds in one profile.
type preset struct {
	profile                  sim.Profile
	events, tickets, writers int
	hazards                  string
}

// complementary are the searches that run when no bound is given. No one search can afford them all.
var complementary = []preset{
	{sim.Review, 2, 1, 1, "all,hide=0,unmount=0"},
	{sim.Feed, 3, 1, 1, "disconnect,reorder,duplicate,drop,retention,conflict,stray"},
	{sim.Feed, 11, 1, 1, "disconnect,retention"},
	{sim.Review, 2, 2, 1, "disconnect,intruder"},
}

// planFor lists the searches that a scope asks for.
func planFor(scope *sim.Scope) (plan []sim.Bounds, err error) {
	for _, profile := range scope.Profiles {
		for _, p := range presetsFor(scope, profile) {
			bounds := sim.Bounds{Profile: profile, Events: p.events, Tickets: p.tickets, Writers: p.writers}
			if bounds.Budget, err = sim.ParseBudget(p.hazards, usualBudget); err != nil {
				return nil, err
			}
			bounds.Budget = scope.Subject.Restrict(bounds.Budget)
			if err := validate(&bounds); err != nil {
				return nil, err
			}
			plan = append(plan, bounds)
		}
	}
	return plan, nil
}

func presetsFor(scope *sim.Scope, profile sim.Profile) (presets []preset) {
	for _, p := range complementary {
		if p.profile == profile {
			presets = append(presets, p)
		}
	}
	usual := preset{events: presets[0].events, hazards: "all"}
	if f := scope.Subject.Fault; f != nil {
		usual = preset{events: f.Events, hazards: f.Hazards}
	} else if scope.Events == 0 && scope.Tickets == 0 && scope.Writers == 0 && scope.Hazards == "" {
		return presets
	}
	return []preset{{
		profile, cmp.Or(scope.Events, usual.events), cmp.Or(scope.Tickets, 1), cmp.Or(scope.Writers, 2), cmp.Or(scope.Hazards, usual.hazards),
	}}
}

func validate(b *sim.Bounds) error {
	const advice = "explore can sample larger worlds"
	switch {
	case b.Events > MaxEvents:
		return fmt.Errorf("check has room for at most %d events, not %d; %s", MaxEvents, b.Events, advice)
	case b.Tickets > MaxTickets:
		return fmt.Errorf("check has room for at most %d tickets, not %d; %s", MaxTickets, b.Tickets, advice)
	}
	return b.Validate()
}

// flags are the bounds as a command line would give them.
func flags(b *sim.Bounds) string {
	return fmt.Sprintf("--profile %v --events %d --tickets %d --writers %d --hazards %s",
		b.Profile, b.Events, b.Tickets, b.Writers, b.Budget)
}
