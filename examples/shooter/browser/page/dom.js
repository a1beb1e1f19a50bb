// Writes to the page. Text is always set as text, since names come from the network.

export const byId = (id) => document.getElementById(id);

/** Leaves an unchanged text alone, which spares a layout. */
export function write(element, text) {
	if (element.textContent !== String(text)) element.textContent = text;
}

export function make(tag, children, colour = "") {
	const element = document.createElement(tag);
	element.append(...children);
	element.style.color = colour;
	return element;
}
