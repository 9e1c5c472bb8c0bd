package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
)

// question is a line of questions.jsonl. Its evidence is the times of the turns that answer it.
type question struct {
	Question string
	Evidence []time.Time
}

// reportRecall prints recall@10 for each folder of dir that holds a conversation, and for all their questions.
func reportRecall(dir string) error {
	lists, err := filepath.Glob(filepath.Join(dir, "*", "questions.jsonl"))
	if err != nil || len(lists) == 0 {
		return errors.Join(err, fmt.Errorf("no folder in %s holds a questions.jsonl", dir))
	}
	fmt.Println("| Conversation | Questions | Recall@10 |\n|---|--:|--:|")
	total, asked := 0.0, 0
	for _, list := range lists {
		questions, err := readQuestions(list)
		if err != nil {
			return err
		}
		sum, err := recall(filepath.Dir(list), questions)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %d | %.3f |\n", filepath.Base(filepath.Dir(list)), len(questions), sum/float64(len(questions)))
		total, asked = total+sum, asked+len(questions)
	}
	fmt.Printf("| All | %d | %.3f |\n", asked, total/float64(asked))
	return nil
}

func readQuestions(path string) (questions []question, err error) {
	data, err := os.ReadFile(path)
	for line := range bytes.Lines(data) {
		var q question
		if err := json.Unmarshal(line, &q); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		questions = append(questions, q)
	}
	return questions, err
}

// recall returns the sum, over the questions, of the share of their evidence that is found.
func recall(folder string, questions []question) (sum float64, err error) {
	dir, err := os.MkdirTemp("", "factotum-bench")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	h := &home{Home: config.Home(dir)}
	defer h.factotum("stop").Run() //nolint:errcheck // an idle broker exits by itself
	inUTC := func(args ...string) *exec.Cmd {
		cmd := h.factotum(args...)
		cmd.Env = append(cmd.Env, "TZ=UTC")
		return cmd
	}
	if err := expect("", inUTC("import", "craftbot", folder)); err != nil {
		return 0, err
	}
	var queries strings.Builder
	for _, q := range questions {
		fmt.Fprintln(&queries, strings.Join(strings.Fields(q.Question), " "))
	}
	search := inUTC("memory", "search", "--json", "-k", "10")
	search.Stdin, search.Stderr = strings.NewReader(queries.String()), os.Stderr
	output, err := search.Output()
	if err != nil {
		return 0, err
	}
	answers := json.NewDecoder(bytes.NewReader(output))
	for _, q := range questions {
		var found []api.Memory
		if err := answers.Decode(&found); err != nil {
			return 0, err
		}
		for _, at := range q.Evidence {
			if slices.ContainsFunc(found, func(m api.Memory) bool { return m.Time.Equal(at) }) {
				sum += 1 / float64(len(q.Evidence))
			}
		}
	}
	return sum, nil
}
