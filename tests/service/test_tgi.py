from tests.servers import problem, unique


def test_an_email_address_finds_its_row_in_any_letter_case(server):
    server.upload(name := unique("tgi"), "email,tea,jam\nAda@example.com,30,10\nbo@example.com,10,30\n")
    rows = server.get(f"/v1/datasets/{name}/tgi", customer_id="ada@example.com")["rows"]
    assert [row["tgi"] for row in rows] == [{"tea": 150, "jam": 50}]


def test_a_category_that_is_mostly_blank_is_not_left_out(server):
    server.upload(name := unique("tgi"), "audience,tea,jam,nuts\na,30,10,90\nb,10,30,\nc,20,20,\n")
    assert "row 2 has nothing for nuts" in problem(server.http.get(f"/v1/datasets/{name}/tgi"), 422)
