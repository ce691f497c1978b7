import streamlit as st

from metrics import InputError
from pages.judging.current import current_set
from pages.judging.named import show_named_sets
from pages.judging.pool_form import show_pool_form
from pages.judging.set_view import show_set
from pages.state.site import PAGES
from pages.widgets.display import mount
from pages.widgets.feedback import show_feedback
from pages.widgets.messages import show_error

st.title(PAGES["judge"].title, anchor=False)
# Streamlit's own Stop would blank the page, and stop none of a model's requests.
st.html("<style>.stStatusWidget button { display: none }</style>")
mount("address", key="judge.history")
mount("keypad", key="judge.keypad")
show_feedback()
judging = current_set()
try:
    if judging:
        show_set(judging)
    else:
        show_pool_form()
except InputError as error:
    show_error(error)
if not judging:
    show_named_sets()
