"""Every random small problem gets a certificate that verifies, and whose statement brute force confirms."""

import json

from brute.proof import is_true

import optteach as ot


def test_certificate_verifies_and_is_true(kind, draw):
    for seed in range(25 if "class" in kind else 60):
        result = draw(kind, seed)
        certificate = json.loads(json.dumps(ot.certify(result)))
        assert len(ot.verify(certificate).statements) == len(certificate["claims"])
        assert is_true(certificate), certificate
        stated = result.non_adaptive if kind == "gap" else result
        assert certificate["claims"][-1 if kind == "gap" else 0]["value"] == stated.to_dict()["value"]
