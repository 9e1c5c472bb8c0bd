package console

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
)

var (
	//go:embed pages/login.html
	loginPage string
	//go:embed pages/locked.html
	lockedPage string
	//go:embed static/base.css
	baseStyle string
	//go:embed pages/locked.css
	lockedStyle string
)

// admit sends the page that stores a new login's proof.
func admit(e echo.Context, proof string) error {
	return e.HTML(http.StatusOK, strings.Replace(loginPage, "PROOF", proof, 1))
}

// turnAway says how to log in. The page carries its own style, since the
// static files need a login too.
func turnAway(e echo.Context) error {
	style := baseStyle + lockedStyle
	hash := sha256.Sum256([]byte(style))
	source := "style-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'"
	e.Response().Header().Set("Content-Security-Policy", strings.Replace(contentPolicy, "style-src 'self'", source, 1))
	return e.HTML(http.StatusUnauthorized, strings.Replace(lockedPage, "STYLE", style, 1))
}
