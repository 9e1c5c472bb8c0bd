package vault

import (
	"regexp"
	"strings"
	"sync"
)

// keyShapes match credentials by the prefixes that their issuers give them.
// Guessing from entropy would also take hashes and ids out of the owner's words.
var keyShapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s:-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|$))|\b(?:` + strings.Join([]string{
		`sk-[\w-]{20,}`,                                         // OpenAI, Anthropic, OpenRouter, DeepSeek
		`(?:xai|pplx|tvly)-[\w-]{24,}`,                          // xAI, Perplexity, Tavily
		`(?:gsk|hf|npm|ntn)_[^\W_]{30,}`,                        // Groq, Hugging Face, npm, Notion
		`AIza[\w-]{30,}|ya29\.[\w.-]{30,}|GOCSPX-[\w-]{20,}`,    // Google
		`gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}`, // GitHub, GitLab
		`(?:xox[a-z]|xapp)-\d[\w-]{15,}`,                        // Slack
		`\d{8,10}:AA[\w-]{30,}`,                                 // Telegram
		`(?:AKIA|ASIA)[A-Z0-9]{16}\b`,                           // AWS
		`[rs]k_(?:live|test)_\w{20,}`,                           // Stripe
		`SG\.[\w-]{22}\.[\w-]{43}`,                              // SendGrid
		`AGE-SECRET-KEY-1[A-Z0-9]{50,}`,
		`eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}`, // a signed JSON web token
	}, "|") + `)`)
})

// ScrubPasted takes out of a message both the vault's keys and whatever has
// the shape of one.
func (v *Vault) ScrubPasted(message string) string {
	return keyShapes().ReplaceAllStringFunc(v.ScrubString(message), func(match string) string {
		if strings.Count(match, "-") > 3 && !strings.ContainsAny(match, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") {
			return match // words, such as sk-learn-notes-from-the-workshop
		}
		return Removed
	})
}
