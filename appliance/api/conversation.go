package api

import (
	"context"
	"net/url"
	"strconv"
	"time"
)

// Conversation is a thread of tasks, at most one of them open.
type Conversation struct {
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	Mode    Mode      `json:"mode,omitempty"` // empty follows config.json
	Status  Status    `json:"status"`         // of its latest task
	Job     *Job      `json:"job,omitempty"`  // that began it
	Updated time.Time `json:"updated"`
	// Spoken is when its last message came.
	Spoken time.Time `json:"spoken,omitzero"`
	// Hidden keeps it off its shelf, until the next message.
	Hidden bool `json:"hidden,omitempty"`
}

// Listing changes how a conversation is listed. With no Title, that stays.
type Listing struct {
	Title  string `json:"title,omitempty"`
	Hidden bool   `json:"hidden,omitempty"`
}

// Shelf is a page of the owner's conversations or of the jobs', the one with
// the latest message first.
type Shelf struct {
	Conversations []Conversation `json:"conversations"`
	// Next, given as before, leads to the older ones. It is empty if there are none.
	Next string `json:"next,omitempty"`
}

// ExcerptSteps is the least that an Excerpt has, if there are as many.
const ExcerptSteps = 60

// Excerpt is a run of a conversation's steps, and what a reader needs to know of the rest.
type Excerpt struct {
	Conversation Conversation `json:"conversation"`
	Steps        []Step       `json:"steps"`
	// Last is the number of the conversation's last step.
	Last int `json:"last"`
	// Tasks are those that the steps belong to, as they stand.
	Tasks []Task `json:"tasks"`
	// Waiting are the requests from before Steps that still wait.
	Waiting []Request `json:"waiting"`
	// Exec says that the conversation runs the owner's code, with no model.
	Exec bool `json:"exec,omitempty"`
}

// Hit is a message or a reply that a search found.
type Hit struct {
	Conversation string    `json:"conversation"`
	Title        string    `json:"title"`
	Seq          int       `json:"seq"`
	Time         time.Time `json:"time"`
	By           Caller    `json:"by"`
	Snippet      string    `json:"snippet"`
}

// Hits are what a search found, the newest conversation first.
type Hits struct {
	Hits []Hit `json:"hits"`
	More bool  `json:"more,omitempty"` // there are others
}

// Shelf returns a page of the owner's conversations, or of the jobs'.
func (c *Client) Shelf(ctx context.Context, jobs bool, before string) (Shelf, error) {
	return get[Shelf](ctx, c.wire, "/api/conversations/recent?jobs="+strconv.FormatBool(jobs)+"&before="+url.QueryEscape(before))
}

// Excerpt returns the steps before the given one or, for 0, the last ones.
func (c *Client) Excerpt(ctx context.Context, conversation string, before int) (Excerpt, error) {
	return get[Excerpt](ctx, c.wire, "/api/conversations/"+url.PathEscape(conversation)+"/steps?before="+strconv.Itoa(before))
}
