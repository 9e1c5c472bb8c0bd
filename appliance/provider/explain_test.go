package provider

import (
	"strings"
	"testing"

	"github.com/factotum/factotum/appliance/api"
	"github.com/factotum/factotum/appliance/config"
)

// The bodies have the shapes and codes that these providers use. None was
// recorded from a live service.
func TestErrorsAreToldApartWhateverTheirStatus(t *testing.T) {
	for name, c := range map[string]struct {
		status     int
		body, says string
		transient  bool
	}{
		"Anthropic, no credit":  {400, `{"error":{"message":"Your credit balance is too low"}}`, "quota or credit", false},
		"Anthropic, too long":   {400, `{"error":{"message":"prompt is too long: 210000 tokens"}}`, "context window", false},
		"Anthropic, overloaded": {529, `{"error":{"type":"overloaded_error"}}`, "fault of its own", true},
		"DeepSeek, no credit":   {402, `{"error":{"message":"Insufficient Balance"}}`, `It said: "Insufficient Balance"`, false},
		"Gemini, bad key":       {400, `[{"error":{"message":"API key not valid."}}]`, `rejected the API key`, false},
		"Gemini, for a minute":  {429, `[{"error":{"details":[{"quotaId":"RequestsPerMinute"}]}}]`, "rate limit", true},
		"Gemini, for the day":   {429, `[{"error":{"details":[{"quotaId":"RequestsPerDayPerProject"}]}}]`, "quota or credit", false},
		"xAI, bad key":          {400, `{"error":"Incorrect API key provided"}`, "rejected the API key", false},
		"Ollama, no such model": {404, `{"error":{"message":"model \"m\" not found"}}`, "does not know the model m", false},
		"a web page":            {200, `<html>`, "usually ends in /v1", false},
	} {
		got := explain(c.status, []byte(c.body), &api.Provider{Model: "m", HasKey: true})
		if !strings.Contains(got.Message, c.says) || got.Transient != c.transient {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestEveryPresetIsUsableByName(t *testing.T) {
	for _, name := range []string{"OpenAI", "anthropic", "gemini", "openrouter", "deepseek", "xAI", "ollama", "llama.cpp", "llamacpp"} {
		preset, err := findPreset(name)
		if address := preset.BaseURL; err != nil || preset.Model == "" || config.CheckBaseURL(&address) != nil || address != preset.BaseURL {
			t.Errorf("%s: %+v, %v", name, preset, err)
		}
	}
}
