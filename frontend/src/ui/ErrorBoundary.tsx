import { Component, type ReactNode } from "react";
import { Notice } from "./Notice";

export class ErrorBoundary extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  render() {
    if (!this.state.error) return this.props.children;
    return (
      <Notice tone="error" title="This could not be shown" onRetry={() => location.reload()}>
        {this.state.error.message}. Trying again reloads the page and keeps your question.
      </Notice>
    );
  }
}
