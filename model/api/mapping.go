package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/sseprove/sseprove/model"
	"github.com/sseprove/sseprove/model/setting"
	"github.com/sseprove/sseprove/model/suggest"
)

// FromYAML reads the value of a config file's api key. A nil or empty node gives the default API.
// Every error is a *setting.LineError.
func FromYAML(node *yaml.Node) (*API, error) {
	if node != nil && node.Kind == yaml.DocumentNode {
		node = node.Content[0]
	}
	m := &mapping{API: Default(), given: map[any]setting.Setting{}}
	if node == nil || node.IsZero() {
		return m.API, nil
	}
	if err := m.read(setting.New("api", node.Line, node)); err != nil {
		return nil, err
	}
	m.inherit()
	m.chooseCarriers()
	if err := m.check(); err != nil {
		return nil, err
	}
	return m.API, nil
}

// mapping is an API that is being read.
type mapping struct {
	*API
	// given has, by the address of a part of the API, the setting that set it.
	given     map[any]setting.Setting
	standsFor string
}

// syntax is the shape of one kind of name.
type syntax struct {
	pattern *regexp.Regexp
	want    string
}

var (
	headerName = syntax{regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$"), "a header or cookie name"}
	oneLine    = syntax{regexp.MustCompile(`^[^\r\n\x00]+$`), "one line of text"}
	fieldPath  = syntax{
		regexp.MustCompile(`^[\pL_$][\pL\pN_$-]*(\.([\pL_$][\pL\pN_$-]*|\d\d?))*$`),
		"a field name, or a path such as job.id or choices.0.text",
	}
)

const required, optional = false, true

func (m *mapping) read(root setting.Setting) error {
	writes := []string{"POST", "PUT", "PATCH"}
	reads := []string{"GET", "POST"}
	return root.Section(setting.Keys{
		"submit":       m.route(&m.submit, writes, required),
		"stream":       m.route(&m.stream, reads, required),
		"snapshot":     m.route(&m.snapshot, reads, optional),
		"append":       m.route(&m.append, writes, optional),
		"submit_reply": m.readSubmitReply,
		"submit_body":  m.readSubmitBody,
		"key":          name(m, &m.keyHeader, headerName, optional),
		"cursor": section(setting.Keys{
			"header": name(m, &m.cursorHeader, headerName, optional),
			"query":  name(m, &m.cursorQuery, oneLine, optional),
		}),
		"ids":         m.readIDs,
		"credentials": m.readCredentials,
		"fields":      m.readFields,
		"events": section(setting.Keys{
			"status":  name(m, &m.statusEvent, oneLine, required),
			"item":    name(m, &m.itemEvent, oneLine, optional),
			"ticket":  name(m, &m.ticketEvent, oneLine, required),
			"expired": name(m, &m.expiredEvent, oneLine, required),
		}),
		"expired":  m.readExpired,
		"done":     m.readDone,
		"statuses": m.readStatuses,
	})
}

func section(known setting.Keys) func(setting.Setting) error {
	return func(s setting.Setting) error { return s.Section(known) }
}

func name[T ~string](m *mapping, into *T, shape syntax, mayBeNone bool) func(setting.Setting) error {
	return func(s setting.Setting) error {
		text, err := m.value(into, s, mayBeNone)
		if err == nil && text != "" && !shape.pattern.MatchString(text) {
			err = fmt.Errorf("want %s, not %q", shape.want, text)
		}
		*into = T(text)
		return err
	}
}

// isNone reports a setting that says that the service lacks a part.
func isNone(s setting.Setting) bool { return s.Node.Kind == yaml.ScalarNode && s.Node.Value == "none" }

// value reads none as the empty string.
func (m *mapping) value(part any, s setting.Setting, mayBeNone bool) (string, error) {
	m.given[part] = s
	switch {
	case isNone(s) && mayBeNone:
		return "", nil
	case isNone(s):
		return "", errors.New("cannot be none: the protocol does not work without it")
	}
	return s.Text()
}

func (m *mapping) route(into **route, methods []string, mayBeNone bool) func(setting.Setting) error {
	return func(s setting.Setting) error {
		text, err := m.value(into, s, mayBeNone)
		if *into = nil; text != "" {
			*into, err = parseRoute(text, methods, into != &m.submit)
		}
		return err
	}
}

func (m *mapping) readFields(s setting.Setting) error {
	path := func(into *field, mayBeNone bool) func(setting.Setting) error {
		return name(m, into, fieldPath, mayBeNone)
	}
	event, submit, snapshot, item := &m.eventFields, &m.submitFields, &m.snapshotFields, &m.itemFields
	return s.Section(setting.Keys{
		"ticket": path(&event.ticket, optional), "seq": path(&event.seq, optional), "status": path(&event.status, required),
		"text": path(&event.text, required), "replaces": path(&event.replaces, optional),
		"submit": section(setting.Keys{
			"ticket": path(&submit.ticket, required), "seq": path(&submit.seq, optional), "status": path(&submit.status, optional),
		}),
		"snapshot": section(setting.Keys{
			"ticket": path(&snapshot.ticket, optional), "seq": path(&snapshot.seq, required),
			"status": path(&snapshot.status, required), "items": path(&snapshot.items, required),
		}),
		"item": section(setting.Keys{"id": path(&item.id, optional), "text": path(&item.text, required)}),
	})
}

func (m *mapping) readCredentials(s setting.Setting) error {
	if isNone(s) {
		m.tokenHeader, m.tokenCookie = "", ""
		return nil
	}
	return s.Section(setting.Keys{"header": name(m, &m.tokenHeader, headerName, optional), "cookie": name(m, &m.tokenCookie, headerName, optional)})
}

func (m *mapping) readIDs(s setting.Setting) error {
	text, err := m.value(&m.noIDs, s, optional)
	if m.noIDs = isNone(s); err == nil && !m.noIDs && text != "seq" {
		err = fmt.Errorf("want seq, if each frame's id line is its seq, or none, not %q", text)
	}
	return err
}

func (m *mapping) readSubmitReply(s setting.Setting) error {
	text, err := s.Text()
	if valid := []string{string(Either), string(JSONOnly), string(StreamOnly)}; err == nil && !slices.Contains(valid, text) {
		err = suggest.Unknown("value", text, valid)
	}
	m.submitReply = SubmitReply(text)
	return err
}

func (m *mapping) readSubmitBody(s setting.Setting) (err error) {
	var body map[string]any
	if s.Node.Kind != yaml.MappingNode || s.Node.Decode(&body) != nil {
		return errors.New("want keys and values, each key once, as in {prompt: hello}")
	}
	m.submitBody, err = json.Marshal(body)
	return err
}

func (m *mapping) readExpired(s setting.Setting) error {
	text, err := m.value(&m.expiredCode, s, required)
	if err != nil {
		return err
	}
	if m.expiredCode, _ = strconv.Atoi(text); m.expiredCode/100 != 4 || m.expiredCode == int(model.Unauthorized) {
		return fmt.Errorf("want a 4xx status other than 401, such as 410, not %q; an event's name goes in events.expired", text)
	}
	return nil
}

func (m *mapping) readDone(s setting.Setting) error {
	data := name(m, &m.done.data, oneLine, optional)
	if s.Node.Kind != yaml.MappingNode {
		return data(s)
	}
	err := s.Section(setting.Keys{"data": data, "event": name(m, &m.done.event, oneLine, required), "stands_for": name(m, &m.standsFor, oneLine, required)})
	if err == nil && m.done.data == "" {
		err = errors.New(`a sentinel needs its data, as in {data: "[DONE]"}`)
	}
	return err
}

func (m *mapping) readStatuses(s setting.Setting) error {
	var table []model.Row
	err := s.Each(func(status string, moves setting.Setting) error {
		row := model.Row{Status: status}
		err := moves.List("the list of statuses that it may become, as in [running, failed]", func(move setting.Setting) error {
			next, err := move.Text()
			row.MayBecome = append(row.MayBecome, next)
			return err
		})
		table, m.given[status] = append(table, row), moves
		return err
	})
	if err == nil {
		m.contract, err = model.NewContract(table)
	}
	return err
}

// inherit gives replies the events' field names where they have none of their own, and derives the rest.
func (m *mapping) inherit() {
	event, submit, snapshot := &m.eventFields, &m.submitFields, &m.snapshotFields
	for _, pair := range [][2]*field{
		{&submit.ticket, &event.ticket}, {&submit.seq, &event.seq}, {&submit.status, &event.status},
		{&snapshot.ticket, &event.ticket}, {&snapshot.seq, &event.seq}, {&snapshot.status, &event.status},
		{&m.itemFields.text, &event.text},
	} {
		heir, source := pair[0], pair[1]
		if from, set := m.given[source]; set && !m.has(heir) {
			*heir, m.given[heir] = *source, from
		}
	}
	if !m.HasItems() {
		snapshot.items = ""
	}
	m.contract.NoSnapshots, m.contract.NoKeys = m.snapshot == nil, m.keyHeader == ""
	m.contract.NoItems, m.contract.NoEdits, m.contract.NoEventTickets = !m.HasItems(), !m.HasEdits(), !m.EventsNameTicket()
	m.done.standsFor = m.contract.Status(m.standsFor)
}

// chooseCarriers believes in the ways that the mapping names. If it names none, the header is
// SSE's own, and the default parameter belongs to the default route.
func (m *mapping) chooseCarriers() {
	header, query := m.cursorHeader != "" && m.has(&m.cursorHeader), m.cursorQuery != "" && m.has(&m.cursorQuery)
	if !header && !query {
		header = m.cursorHeader != ""
		query = m.cursorQuery != "" && (!header || !m.has(&m.stream))
	}
	m.carriers = slices.DeleteFunc(m.carriers, func(c Carrier) bool { return c == InHeader && !header || c == InQuery && !query })
}

func (m *mapping) has(part any) bool {
	_, set := m.given[part]
	return set
}
