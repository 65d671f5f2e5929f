// Package setup turns what a user typed, as flags or in the config file, into a scope to search.
package setup

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/sseprove/sseprove/model/api"
	"github.com/sseprove/sseprove/model/fault"
	"github.com/sseprove/sseprove/model/suggest"
	"github.com/sseprove/sseprove/sim"
	"github.com/sseprove/sseprove/sim/monitor"
)

// Options are the keys of a target. Each is also a flag, and its zero value is the default.
type Options struct {
	// Name is a user's target's name in traces. It defaults to that of its file.
	Name string
	// At most one of these chooses the subject.
	Fault, Reducer, ReducerCmd, Page string
	// Dir is the folder that those paths and that command are relative to.
	Dir string

	Profile, Hazards         string
	Events, Tickets, Writers int
	Only, Skip               []string

	API *api.API
}

// Scope checks the options and loads the subject. An error is bad input.
func (o Options) Scope() (*sim.Scope, error) {
	if o.API == nil {
		o.API = api.Default()
	}
	scope := &sim.Scope{Events: o.Events, Tickets: o.Tickets, Writers: o.Writers, Hazards: o.Hazards}
	bounds := sim.Bounds{Events: cmp.Or(o.Events, 1), Tickets: cmp.Or(o.Tickets, 1), Writers: cmp.Or(o.Writers, 1)}
	err := bounds.Validate()
	if err != nil {
		return nil, err
	}
	if scope.Properties, err = o.properties(); err != nil {
		return nil, err
	}
	if scope.Subject, err = o.subject(); err != nil {
		return nil, err
	}
	if scope.Profiles, err = o.profiles(scope.Subject); err != nil {
		return nil, err
	}
	_, err = scope.Budget(1)
	return scope, err
}

// NamesSubject reports whether the options choose a subject other than the reference.
func (o Options) NamesSubject() bool { return o.Fault+o.Reducer+o.ReducerCmd+o.Page != "" }

func (o Options) subject() (*sim.Subject, error) {
	given := 0
	for _, choice := range []string{o.Fault, o.Reducer, o.ReducerCmd, o.Page} {
		if choice != "" {
			given++
		}
	}
	switch {
	case given > 1:
		return nil, errors.New("choose one of fault, reducer, reducer-cmd and page")
	case o.Fault != "" && fault.Named(o.Fault) == nil:
		return nil, suggest.Unknown("fault", o.Fault, fault.Names())
	}
	return sim.Reference(o.API.Contract(), fault.Named(o.Fault)), nil
}

func (o Options) profiles(subject *sim.Subject) ([]sim.Profile, error) {
	switch {
	case o.Profile == "" && (subject.Open != nil || subject.Contract.NoItems):
		return []sim.Profile{sim.Review}, nil
	case o.Profile == "" && subject.Fault == nil:
		return []sim.Profile{sim.Review, sim.Feed}, nil
	case o.Profile == "":
		o.Profile = subject.Fault.Profile
	}
	profile, err := sim.ParseProfile(o.Profile)
	if profile == sim.Feed && subject.Contract.NoItems {
		return nil, errors.New("the feed profile needs item events, and the api has none")
	}
	return []sim.Profile{profile}, err
}

func (o Options) properties() (monitor.Set, error) {
	only, err := parseProperties(o.Only)
	if err != nil {
		return 0, err
	}
	skip, err := parseProperties(o.Skip)
	if err != nil {
		return 0, err
	}
	if properties := cmp.Or(only, monitor.All) &^ skip; properties != 0 {
		return properties, nil
	}
	return 0, fmt.Errorf("skipping %s leaves no property to judge", strings.Join(skip.Names(), ", "))
}

func parseProperties(lists []string) (monitor.Set, error) {
	return monitor.ParseSet(strings.FieldsFunc(strings.Join(lists, ","), func(r rune) bool { return r == ',' || r == ' ' }))
}
