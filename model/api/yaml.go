package api

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/sseprove/sseprove/model/suggest"
)

// LineError is a mistake in a mapping, and the line that it is on.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

func (e *LineError) Unwrap() error { return e.Err }

// none says that the service lacks a part.
const none = "none"

// setting is one value of the YAML tree, with the dotted name that leads to it.
type setting struct {
	name string
	line int
	node *yaml.Node
}

// keys says how to read each key of a section.
type keys map[string]func(setting) error

func newSetting(name string, line int, node *yaml.Node) setting {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return setting{name, line, node}
}

// wrap gives an error the setting's name and line.
func (s setting) wrap(err error) error {
	if _, placed := errors.AsType[*LineError](err); placed || err == nil {
		return err
	}
	return &LineError{s.line, fmt.Errorf("%s: %w", s.name, err)}
}

func (s setting) isNull() bool { return s.node.ShortTag() == "!!null" }

func (s setting) isNone() bool { return s.node.Kind == yaml.ScalarNode && s.node.Value == none }

func (s setting) text() (string, error) {
	switch {
	case s.node.Kind != yaml.ScalarNode:
		return "", s.wrap(errors.New("want one value; put it in quotes if it starts with [ or {"))
	case s.isNull() || s.node.Value == "":
		return "", s.wrap(errors.New("the value is missing"))
	}
	return s.node.Value, nil
}

// each visits a section's entries in the order written.
func (s setting) each(visit func(key string, value setting) error) error {
	if s.node.Kind != yaml.MappingNode && !s.isNull() {
		return s.wrap(errors.New("want keys and values, as in {key: value}"))
	}
	lines := map[string]int{}
	for pair := range slices.Chunk(s.node.Content, 2) {
		key, err := newSetting(s.name, pair[0].Line, pair[0]).text()
		if err != nil {
			return err
		}
		value := newSetting(s.name+"."+key, pair[0].Line, pair[1])
		if line, repeated := lines[key]; repeated {
			return value.wrap(fmt.Errorf("already set on line %d", line))
		}
		lines[key] = value.line
		if err := visit(key, value); err != nil {
			return value.wrap(err)
		}
	}
	return nil
}

func (s setting) section(known keys) error {
	return s.each(func(key string, value setting) error {
		if read, ok := known[key]; ok {
			return read(value)
		}
		return setting{name: s.name, line: value.line}.wrap(suggest.Unknown("key", key, slices.Sorted(maps.Keys(known))))
	})
}
