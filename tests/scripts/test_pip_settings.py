import pytest

from scripts.pip_settings import for_uv


def test_uv_gets_pips_index_proxy_and_certificates_by_pips_order_of_precedence(tmp_path):
    listed = f"""
:env:.cert='/env.pem'
:env:.find-links='{tmp_path} {tmp_path}/missing https://example.com/wheels'
download.index-url='https://example.com/download'
global.cert='/global.pem'
global.index-url='https://example.com/global'
global.proxy='http://proxy.example.com:3128'
global.timeout='60.5'
global.trusted-host='\\na.example.com\\nb.example.com'
global.progress-bar='off'
install.index-url='https://example.com/install'
"""
    assert for_uv(listed, {"PATH": "/bin", "SSL_CERT_FILE": "/other.pem"}) == {
        "PATH": "/bin",
        "SSL_CERT_FILE": "/env.pem",
        "HTTP_PROXY": "http://proxy.example.com:3128",
        "HTTPS_PROXY": "http://proxy.example.com:3128",
        "UV_DEFAULT_INDEX": "https://example.com/install",
        "UV_FIND_LINKS": f"{tmp_path},https://example.com/wheels",
        "UV_HTTP_TIMEOUT": "60",
        "UV_INSECURE_HOST": "a.example.com b.example.com",
    }


def test_what_the_user_has_set_for_uv_is_kept():
    own = {"UV_DEFAULT_INDEX": "https://example.com/uv"}
    assert for_uv("global.index-url='https://example.com/pip'", own) == own


@pytest.mark.parametrize("name", ["no-index", "extra-index-url", "require-hashes", "constraint"])
def test_a_setting_that_uv_would_not_obey_leaves_the_work_to_pip(name):
    assert for_uv(f":env:.{name}='1'", {}) is None
