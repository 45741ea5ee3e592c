"""The browser fixture notices what it promises to notice."""

from harness import free_address
from harness.browser import Watch


def test_errors_and_requests_to_other_hosts_are_faults(browser, serve):
    watch = Watch(browser)
    watch.page.goto(serve.api.url + "/health")
    assert watch.page.text_content("body").startswith("{")
    watch.faults.clear()
    watch.page.evaluate("console.error('broken')")
    watch.page.evaluate("url => fetch(url).catch(() => null)", f"http://{free_address()}/")
    watch.context.close()
    assert any(fault.startswith("logged: broken") for fault in watch.faults)
    assert any(fault.startswith("asked another host") for fault in watch.faults)
