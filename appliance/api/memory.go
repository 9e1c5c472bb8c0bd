package api

import "time"

// Memory is one fact, message or section of the agent's files.
type Memory struct {
	File  string    `json:"file"`
	Time  time.Time `json:"time"`
	Text  string    `json:"text"`
	Score float64   `json:"score"`
	// Trusted says that the words are the owner's own, or that the owner approved them.
	Trusted bool `json:"trusted"`
}
