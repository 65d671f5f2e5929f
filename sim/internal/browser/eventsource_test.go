package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/sseprove/sseprove/model/sse"
)

// reply answers one request of an EventSource. Status 0 is a connection that closes unanswered.
type reply struct {
	status      int
	contentType string
	chunks      []string
	cut         bool // the body ends in a network error; only for a script's first reply
}

// script is the replies to one EventSource. Requests past its end get 204.
type script []reply

func (s script) reply(request int) reply {
	if request < len(s) {
		return s[request]
	}
	return reply{status: http.StatusNoContent}
}

func stream(chunks ...string) reply {
	return reply{status: 200, contentType: sse.MediaType, chunks: chunks}
}

// transcript is what the page and the server saw of one EventSource.
type transcript struct {
	events  []string
	cursors []string
	// delays lie between the end of a reply and the next request.
	delays []time.Duration
}

const quickly = "retry: 1\n"

func scripts() []script {
	var all []script
	for _, body := range []string{
		"data:a\n\ndata:b\r\rdata:c\r\n\r\ndata:d\n\r",
		"data:  a: b \n\ndata\n\ndata\ndata:\n\n\n",
		"Data:a\ndata :b\n data:c\nx\n\n: hi\ndata:d\n:\n\n",
		"event:x\ndata:a\n\nevent:x\n\ndata:b\n\nevent:x\nevent\ndata:c\n\n",
		"id:1\ndata:a\n\ndata:b\n\nid\ndata:c\n\n",
		"id:1\n\nid:2\x00\ndata:\x00\n\n",
		"id:é€\n\n",
		"data:é€😀\n\ndata:\xf0\x9f\x98\ndata:\xff\xc0\x80\xed\xa0\n\n",
		"data:" + sse.BOM + "a\n\n" + sse.BOM + "data:b\n\n",
		"data:" + strings.Repeat("x", 70_000) + "\n\n",
		"retry: 300\nretry: 1x\nretry:  1\nretry: +1\nretry: 99999999999999999999\n",
		"retry\n",
	} {
		all = append(all, script{stream(quickly, body), stream(quickly, "data:next\n\n")})
	}
	all = append(all,
		script{stream("\xef", "\xbb", "\xbfdata:\xe2", "\x82\xac\r", "\ndata:b\r", "\n\r", "\n"+quickly)},
		script{stream(sse.BOM+sse.BOM+"data:a\n\n", quickly), stream(sse.BOM + "data:b\n\n")},
		script{stream("id:1\ndata:the default delay\n\n")},
		script{stream(quickly, "id:1\n\n"), {}, {}, stream(), stream("data:a\n\n")},
		script{stream(quickly, "data:a\n\ndata:close\n\ndata:b\n\n")},
	)
	for _, status := range []int{201, 204, 206, 400, 403, 404, 410, 429, 500, 502, 503} {
		refusal := reply{status: status, contentType: sse.MediaType}
		all = append(all, script{refusal}, script{stream(quickly, "id:1\ndata:a\n\n"), refusal})
	}
	for _, contentType := range []string{"text/plain", "text/event-streams", "TEXT/Event-Stream", "text/event-stream; charset=UTF-8", "text/event-stream;", "text/event-stream ; x", "text/event-stream; charset=iso-8859-1", `text/event-stream; charset="utf-8"`, "text/event-stream;charset=utf8"} {
		all = append(all, script{{status: 200, contentType: contentType, chunks: []string{quickly, "data:é\n\n"}}})
	}
	const frame = "id: 2\r\nevent: x\ndata: €\r\n\r\n"
	for end := range len(frame) + 1 {
		for _, cut := range []bool{false, true} {
			first := stream(quickly+"id: 1\ndata: a\n\n", frame[:end])
			first.cut = cut
			all = append(all, script{first, stream("\ndata: b\n\n")})
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"data", "data:", "data: ", "id:", "id", "event:x\n", ":", "1", "é", "\xe2\x82", "\x00", sse.BOM, "\n", "\n", "\n\n", "\r", "\r\n"}
	for range 60 {
		chunks := []string{quickly}
		for range 60 {
			chunks = append(chunks, pieces[random.IntN(len(pieces))])
		}
		all = append(all, script{stream(chunks...), stream("data:next\n\n")})
	}
	return all
}

func simulate(s script) transcript {
	var seen transcript
	source := sse.NewSource()
	for cursor, again := "", true; again; cursor, again = source.Reconnect() {
		r := s.reply(len(seen.cursors))
		seen.cursors = append(seen.cursors, strings.Trim(cursor, " ")) // as HTTP trims a header
		var effects []sse.Effect
		if r.status != 0 {
			effects = source.Respond(r.status, r.contentType)
		}
		for _, chunk := range r.chunks {
			effects = append(effects, source.Receive([]byte(chunk))...)
		}
		for _, effect := range append(effects, source.End()...) {
			name := [...]string{sse.FireOpen: "open", sse.FireMessage: effect.Event.Type, sse.FireErrorAndRetry: "error", sse.FireErrorAndStop: "error"}[effect.Kind]
			seen.events = append(seen.events, fmt.Sprintf("%s|%d|%s|%s", name, effect.State, effect.Event.LastID, effect.Event.Data))
			if effect.Event.Data == "close" {
				source.Close()
				break
			}
			if effect.Kind == sse.FireErrorAndRetry {
				seen.delays = append(seen.delays, effect.Delay)
			}
		}
	}
	return seen
}

// scriptedServer plays script N at /N, and records the requests.
type scriptedServer struct {
	scripts []script
	fired   []chan struct{} // gets a value for each event that the page has seen
	mu      sync.Mutex
	seen    []transcript
	ended   []time.Time
}

func (s *scriptedServer) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	n, err := strconv.Atoi(request.URL.Path[1:])
	if err != nil {
		fmt.Fprint(w, "<!doctype html>")
		return
	}
	s.mu.Lock()
	seen := &s.seen[n]
	r := s.scripts[n].reply(len(seen.cursors))
	if len(seen.cursors) > 0 {
		seen.delays = append(seen.delays, time.Since(s.ended[n]))
	}
	seen.cursors, s.ended[n] = append(seen.cursors, request.Header.Get("Last-Event-ID")), time.Now()
	s.mu.Unlock()

	if r.status != 0 {
		w.Header().Set("Content-Type", r.contentType)
		w.WriteHeader(r.status)
	}
	for _, chunk := range r.chunks {
		fmt.Fprint(w, chunk)
		w.(http.Flusher).Flush()
		time.Sleep(time.Millisecond) // lets most chunks arrive apart
	}
	if r.cut {
		// A network error may overtake bytes that the page has not read yet.
		for range slices.Index(simulate(s.scripts[n]).events, "error|0||") {
			select {
			case <-s.fired[n]:
			case <-request.Context().Done():
			}
		}
	}
	if r.status == 0 || r.cut {
		panic(http.ErrAbortHandler)
	}
}

const watchSources = `Promise.all(Array.from({length: %d}, (_, n) => new Promise(resolve => {
	const source = new EventSource("/" + n), events = [];
	for (const type of ["open", "error", "message", "x"]) source.addEventListener(type, event => {
		events.push([type, source.readyState, event.lastEventId, event.data].join("|"));
		fired(n);
		if (event.data === "close") source.close();
		if (source.readyState === EventSource.CLOSED) resolve(events);
	});
}))).then(JSON.stringify)`

func TestEventSourceMatchesChromium(t *testing.T) {
	all := scripts()
	player := &scriptedServer{scripts: all, seen: make([]transcript, len(all)), ended: make([]time.Time, len(all))}
	for range all {
		player.fired = append(player.fired, make(chan struct{}, 100))
	}
	fired := chromedp.ExposeFunc("fired", func(_ context.Context, n int) (bool, error) {
		player.fired[n] <- struct{}{}
		return true, nil
	})
	server := httptest.NewUnstartedServer(player)
	server.Config.SetKeepAlivesEnabled(false) // Chromium silently repeats a request that fails on a reused connection
	server.Start()
	defer server.Close()

	ctx := Start(t)
	if err := chromedp.Do(ctx, fired, chromedp.Navigate(server.URL)); err != nil {
		t.Fatal(err)
	}
	text, err := chromedp.Run(ctx, chromedp.Evaluate[string](fmt.Sprintf(watchSources, len(all)), chromedp.EvalAwaitPromise))
	if err != nil {
		t.Fatal(err)
	}
	var events [][]string
	if err := json.Unmarshal([]byte(text), &events); err != nil {
		t.Fatal(err)
	}

	player.mu.Lock()
	defer player.mu.Unlock()
	for n, s := range all {
		ours, theirs := simulate(s), player.seen[n]
		// A loaded machine only lengthens a delay, so the simulated one is a lower bound.
		waited := slices.EqualFunc(ours.delays, theirs.delays, func(simulated, measured time.Duration) bool { return measured >= simulated })
		if !slices.Equal(ours.events, events[n]) || !slices.Equal(ours.cursors, theirs.cursors) || !waited {
			t.Errorf("script %#v\nsimulated %q, cursors %q, delays %v\nChromium  %q, cursors %q, delays %v",
				s, ours.events, ours.cursors, ours.delays, events[n], theirs.cursors, theirs.delays)
		}
	}
	t.Logf("%d scripts", len(all))
}
