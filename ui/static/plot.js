// <oracy-plot> draws a plotly figure once it is in view. The library is large, so it waits until then.

let loading;
const library = () =>
  (loading ??= new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src: "/oracy/plotly.js", onload, onerror }));
  }));

class Plot extends HTMLElement {
  connectedCallback() {
    const watcher = new IntersectionObserver(async (changes) => {
      if (!changes.some((change) => change.isIntersecting)) return;
      watcher.disconnect();
      await library();
      this.draw();
      // Gradio empties it whenever anything else in its template changes.
      new MutationObserver(() => this.firstChild || this.draw()).observe(this, { childList: true });
    }, { rootMargin: "600px" });
    watcher.observe(this);
  }

  draw() {
    const { data, layout } = JSON.parse(this.getAttribute("figure"));
    Plotly.newPlot(this.appendChild(document.createElement("div")), data, layout, { displayModeBar: false, responsive: true });
  }
}

customElements.define("oracy-plot", Plot);
