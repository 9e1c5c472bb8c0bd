package broker

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/audit"
	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/appliance/journal"
	"github.com/factotum/factotum/appliance/ledger"
	"github.com/factotum/factotum/appliance/provider"
	"github.com/factotum/factotum/appliance/vault"
)

// withModels returns the parts of a broker that errands need, with a cap of a dollar.
func withModels(t *testing.T, answer func(w http.ResponseWriter, request gjson.Result)) *Broker {
	t.Setenv("XDG_CURRENT_DESKTOP", "") // which keeps the vault out of the keyring
	t.Setenv("TERM_PROGRAM", "")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "application/json")
		answer(w, gjson.ParseBytes(body))
	}))
	t.Cleanup(server.Close)
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	home, b := config.Home(t.TempDir()), &Broker{}
	settings := fmt.Sprintf(`{"Provider":{"BaseURL":%q,"Model":"large"},"Models":{"Background":"small","Embedding":"vectors"}}`, server.URL)
	err := errors.Join(os.Mkdir(home.State(""), 0o700), os.WriteFile(home.ConfigFile(), []byte(settings), 0o600))
	must(err)
	b.vault, err = vault.Open(home.State(""))
	must(err)
	b.journal, err = journal.Open(home.State("journal.db"))
	must(err)
	t.Cleanup(func() { b.journal.Close() })
	b.audit, err = audit.Open(b.journal, b.vault.Derive("audit"))
	must(err)
	b.config = config.Open(home)
	b.provider = &provider.Provider{Config: b.config, Vault: b.vault, Transport: server.Client().Transport}
	now := time.Now()
	b.spending = ledger.New(b.journal, func() time.Time { return now }, func() api.Allowance { return api.Allowance{Cost: 1, Unpriced: 1} })
	return b
}

func TestAnErrandIsRetriedOnceCountedAndCapped(t *testing.T) {
	var models []string
	b := withModels(t, func(w http.ResponseWriter, request gjson.Result) {
		if models = append(models, request.Get("model").Str); len(models) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintf(w, `{"choices":[{"message":{"content":"Fact."},"finish_reason":%q}],"usage":{"prompt_tokens":9,"completion_tokens":1,"cost":0.5}}`,
			request.Get("messages.1.content").Str)
	})
	var got []string
	for _, finish := range []string{"stop", "length", "stop"} {
		answer, err := b.errand(t.Context(), "distillation", "Distil.", finish)
		got = append(got, fmt.Sprintf("%q %v", answer, err))
	}
	if got[0] != `"Fact." <nil>` || !strings.Contains(got[1], `"" The model's reply was cut off`) || !strings.Contains(got[2], "daily cap of $1.00") {
		t.Errorf("%q", got)
	}
	var verdicts []api.Verdict
	for entry := range b.audit.Entries() {
		verdicts = append(verdicts, entry.Verdict)
	}
	spent, err := b.Spending(1)
	if fmt.Sprint(models, verdicts) != "[small small small] [allow allow allow refuse]" || err != nil || spent.Shares[0].Purpose != "distillation" || spent.Total.Cost != 1 {
		t.Errorf("%v, %v, %+v, %v", models, verdicts, spent, err)
	}
}

func TestEmbeddingsKeepTheirOrderAcrossBatchesCarryNoKeyAndAreCapped(t *testing.T) {
	var sent []string
	b := withModels(t, func(w http.ResponseWriter, request gjson.Result) {
		sent = append(sent, request.Raw)
		var data []map[string]any
		for i, text := range request.Get("input").Array() {
			n, _ := strconv.Atoi(strings.Fields(text.Str)[0])
			data = append([]map[string]any{{"index": i, "embedding": []int{n}}}, data...)
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data, "usage": map[string]any{"prompt_tokens": 5, "cost": 0.4}})
	})
	const key = "hunter2-hunter2"
	texts := make([]string, 150)
	for i := range texts {
		texts[i] = fmt.Sprint(i, " ", key)
	}
	if err := b.vault.Set("a service", key); err != nil {
		t.Fatal(err)
	}
	vectors, err := b.embed(t.Context(), texts)
	if err != nil || len(vectors) != len(texts) || !strings.HasPrefix(b.embeddingModel(), "vectors at http") {
		t.Fatalf("%d vectors from %s: %v", len(vectors), b.embeddingModel(), err)
	}
	for i, vector := range vectors {
		if vector[0] != float32(i) {
			t.Fatalf("text %d has the vector %v", i, vector)
		}
	}
	if _, err := b.embed(t.Context(), texts); err == nil || !strings.Contains(err.Error(), "daily cap") || len(sent) != 3 || strings.Contains(fmt.Sprint(sent), key) {
		t.Fatalf("%v, after %.300q", err, sent)
	}
}
