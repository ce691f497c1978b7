// Streamlit reports neither a click on a heat map nor a zoom, so this listens to Plotly itself.

export default function ({ data, setTriggerValue }) {
  const listen = event => {
    const plot = event.target.closest?.(`.st-key-${data.container} .js-plotly-plot`);
    if (!plot?.on) return;
    plot.tell = setTriggerValue;
    if (plot.listeners?.("plotly_click").some(listener => listener.isOurs)) return;
    const clicked = ({ points }) => {
      const cell = points.map(point => point.pointIndex).find(Array.isArray);
      if (cell) plot.tell("click", { row: cell[0], column: cell[1] });
    };
    plot.on("plotly_click", Object.assign(clicked, { isOurs: true }));
    plot.on("plotly_relayout", change => {
      if (!Object.keys(change).some(key => key.includes("axis.range["))) return;
      plot.tell("zoom", { rows: plot.layout.yaxis.range, columns: plot.layout.xaxis.range });
    });
  };
  document.addEventListener("pointermove", listen, true);
  return () => document.removeEventListener("pointermove", listen, true);
}
