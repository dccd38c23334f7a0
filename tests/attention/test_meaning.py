"""The real embedding model."""


def test_needs_find_offers_in_other_words(embedding_stack):
    nodes = [
        {"id": "report", "need": "convert a timestamp string into a datetime", "offer": "print a monthly table"},
        {"id": "login", "need": "check user credentials", "offer": "an HTML form"},
        {"id": "dates", "need": "", "offer": "parse ISO dates and times from text"},
        {"id": "passwords", "need": "", "offer": "verify passwords for authentication"},
    ]
    routing = embedding_stack.client("attention").post("/route", json={"nodes": nodes}).json()
    assert {(edge["source"], edge["target"]) for edge in routing["edges"]} == {
        ("dates", "report"),
        ("passwords", "login"),
    }
    assert (routing["embedded"], routing["broadcast"]) == (True, False)
    assert routing["order"] == ["dates", "report", "passwords", "login"]
