"""The Streamlit side: navigation, controls, state and background jobs."""
