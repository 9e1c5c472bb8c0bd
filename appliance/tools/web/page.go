package web

import (
	"bytes"
	"cmp"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	readability "codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
)

// page is a response that is to be read.
type page struct {
	url         *url.URL
	contentType string
	body        []byte
}

// read returns the page as Markdown or plain text, and the addresses that it names.
func (p page) read(whole bool) (text string, links []string, err error) {
	kind, _, _ := mime.ParseMediaType(cmp.Or(p.contentType, http.DetectContentType(p.body)))
	isHTML := kind == "text/html" || kind == "application/xhtml+xml"
	if !isHTML && !strings.HasPrefix(http.DetectContentType(p.body), "text/") {
		return "", nil, fmt.Errorf("it is not text but %s, of %d bytes; download it with save_as", kind, len(p.body))
	}
	if len(p.body) == 0 {
		return "(The page is empty.)", nil, nil
	}
	decoded, err := p.decode()
	if err != nil {
		return "", nil, err
	}
	if !isHTML {
		return string(decoded), p.links(string(decoded), nil), nil
	}
	doc, err := html.Parse(bytes.NewReader(decoded))
	if err != nil {
		return "", nil, err
	}
	links = p.links(dom.CollectText(doc), doc)
	text, err = p.markdown(doc, whole)
	return text, links, err
}

// decode converts the body to UTF-8.
func (p page) decode() ([]byte, error) {
	encoding, _, certain := charset.DetermineEncoding(p.body, p.contentType)
	if !certain && utf8.Valid(p.body) { // the guess rests on the first kilobyte alone
		return p.body, nil
	}
	return encoding.NewDecoder().Bytes(p.body)
}

// markdown keeps only the article, if the page is one.
func (p page) markdown(doc *html.Node, whole bool) (string, error) {
	title := ""
	if node := dom.FindFirstNode(doc, named("title")); node != nil {
		title = strings.Join(strings.Fields(dom.CollectText(node)), " ")
	}
	tame(doc, 0, 0)
	if !whole && readability.CheckDocument(doc) {
		if article, err := readability.FromDocument(doc, p.url); err == nil && article.Node != nil {
			doc = article.Node
		}
	}
	for _, image := range dom.FindAllNodes(doc, named("img")) {
		if strings.HasPrefix(dom.GetAttributeOr(image, "src", ""), "data:") {
			dom.RemoveNode(image)
		}
	}
	// A model needs no escapes, and finding those that a renderer would takes quadratic time.
	convert := converter.NewConverter(converter.WithEscapeMode(converter.EscapeModeDisabled), converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(),
		table.NewTablePlugin(table.WithHeaderPromotion(true), table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal)),
	))
	body, err := convert.ConvertNode(doc, converter.WithDomain(p.url.String()))
	if title == "" || bytes.HasPrefix(body, []byte("# "+title)) {
		return string(body), err
	}
	return "# " + title + "\n\n" + string(body), err
}

func named(tag string) func(*html.Node) bool {
	return func(n *html.Node) bool { return n.Type == html.ElementNode && n.Data == tag }
}
