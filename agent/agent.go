// Package agent runs the model's loop for one task. It holds no key, file or
// state: it asks the broker what to do next, so it can be killed at any moment.
package agent

import (
	"context"
	"net"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/factotum/factotum/appliance/api"
)

const (
	// maxParallel bounds the calls of one reply that are under way at once. One
	// that waits for the owner is among them, so this is the largest batch of requests.
	maxParallel = 100
	// maxHeavy bounds those of them that take a sandbox, a model or a document's worth of memory.
	maxHeavy = 16
)

func heavy(tool string) bool {
	return strings.HasPrefix(tool, "run_") || tool == "delegate" || tool == "read_document"
}

// Run works on the channel's task until its turn is over.
func Run(ctx context.Context, channel net.Conn) error {
	conn, err := over(ctx, channel)
	if err != nil {
		return err
	}
	broker := api.NewAgent(conn)
	if err := loop(ctx, broker, newModel(conn, broker)); err != nil {
		return broker.Halt(ctx, err.Error())
	}
	return nil
}

func loop(ctx context.Context, broker *api.Agent, model *model) error {
	for {
		turn, err := broker.Next(ctx)
		switch {
		case err != nil || turn.Over:
			return err
		case len(turn.Calls) > 0:
			err = perform(ctx, broker, turn)
		default:
			err = model.reply(ctx, turn)
		}
		if err != nil {
			return err
		}
	}
}

// perform runs a reply's calls side by side, except that one which changes
// files keeps its place in the order.
func perform(ctx context.Context, broker *api.Agent, turn api.Turn) error {
	var running errgroup.Group
	running.SetLimit(maxParallel)
	room := make(chan struct{}, maxHeavy)
	for _, call := range turn.Calls {
		if !slices.Contains(turn.Ordered, call.Tool) {
			running.Go(func() error {
				if heavy(call.Tool) {
					room <- struct{}{}
					defer func() { <-room }()
				}
				return broker.Perform(ctx, call.ID)
			})
			continue
		}
		if err := running.Wait(); err != nil {
			return err
		}
		if err := broker.Perform(ctx, call.ID); err != nil {
			return err
		}
	}
	return running.Wait()
}

// over speaks HTTP on the channel. A Transport would not do, as its pool now and then dials again.
func over(ctx context.Context, channel net.Conn) (*http.ClientConn, error) {
	transport := &http.Transport{
		Protocols:   api.ChannelProtocols(),
		DialContext: func(context.Context, string, string) (net.Conn, error) { return channel, nil },
	}
	return transport.NewClientConn(ctx, "http", "broker:80")
}
