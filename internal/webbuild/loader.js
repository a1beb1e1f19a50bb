
// What follows is Earshot's: it runs the game that lies beside this script, and shows why if that ends or cannot start.
// A page with an element of the id "earshot-status" gets the text there, and any other a banner.
(async () => {
	const program = new URL("game.wasmz", document.currentScript.src);

	const show = (text) => {
		let status = document.getElementById("earshot-status");
		if (!status) {
			status = document.body.appendChild(document.createElement("p"));
			status.id = "earshot-status";
			status.role = "alert";
			status.style.cssText = "position:fixed;inset:0 0 auto;margin:0;padding:1em;font:16px system-ui;color:#fff;background:#922";
		}
		status.textContent = text;
		status.hidden = false;
	};

	const run = async () => {
		if (!isSecureContext) {
			return "This game needs a secure page: open it over https, or from localhost.";
		}
		if (!globalThis.WebTransport) {
			return "This game needs WebTransport, which this browser lacks: update it, or use a current Chrome, Edge or Firefox.";
		}
		const response = await fetch(program);
		if (!response.ok) {
			return `The game could not be loaded: ${program} gave status ${response.status}.`;
		}
		// It is compressed as a file, so that no web server needs setting up for that.
		const wasm = new Response(response.body.pipeThrough(new DecompressionStream("gzip")), { headers: { "Content-Type": "application/wasm" } });
		const go = new Go();
		const { instance } = await WebAssembly.instantiateStreaming(wasm, go.importObject);

		let status = 0, lastWords = "";
		const write = globalThis.fs.writeSync, decoder = new TextDecoder();
		globalThis.fs.writeSync = function (fd, bytes) {
			if (fd === 2) {
				lastWords = (lastWords + decoder.decode(bytes, { stream: true })).slice(-20000);
			}
			return write.call(this, fd, bytes);
		};
		go.exit = (code) => {
			status = code;
			go._resume = () => {}; // its timers and promises may still come, and would throw
			go._scheduledTimeouts.clear(); // or a timer would call that for ever, waiting for Go to take it
		};
		await go.run(instance);
		const lines = lastWords.trim().split("\n");
		const why = lines.findLast((line) => line.startsWith("panic: ")) ?? lines.at(-1).replace(/^\d{4}\/\d\d\/\d\d \d\d:\d\d:\d\d /, "");
		return status === 0 ? "" : why || `The game ended with status ${status}.`;
	};

	if (document.readyState === "loading") {
		await new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
	}
	const text = await run().catch((error) => `The game could not be loaded: ${error}`);
	if (text) {
		show(text);
	}
})();
