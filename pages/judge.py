import streamlit as st

from metrics.errors import InputError
from pages.common.site import PAGES
from pages.common.text import show_error
from pages.judging.current import current_set
from pages.judging.pool_form import show_pool_form
from pages.judging.set_view import show_set

st.title(PAGES["judge"].title, anchor=False)
try:
    if judging := current_set():
        show_set(judging)
    else:
        show_pool_form()
except InputError as error:
    show_error(error)
